/** Preparing a zoned device for a store. */
@NullMarked
package dev.tegula.zoned;

import org.jspecify.annotations.NullMarked;
