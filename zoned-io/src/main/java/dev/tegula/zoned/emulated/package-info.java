/** A zoned device made of append-only files. */
@NullMarked
package dev.tegula.zoned.emulated;

import org.jspecify.annotations.NullMarked;
