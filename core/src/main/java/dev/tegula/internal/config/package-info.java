/** The vocabulary of options, and how given, stored and default values combine. */
@NullMarked
package dev.tegula.internal.config;

import org.jspecify.annotations.NullMarked;
