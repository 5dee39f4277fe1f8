/** Reading option values as people type them. */
@NullMarked
package dev.tegula.internal.text;

import org.jspecify.annotations.NullMarked;
