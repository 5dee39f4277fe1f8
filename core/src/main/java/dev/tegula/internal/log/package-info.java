/** The write-ahead log. */
@NullMarked
package dev.tegula.internal.log;

import org.jspecify.annotations.NullMarked;
