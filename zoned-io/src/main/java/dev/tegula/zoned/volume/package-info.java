/** Named files on a zoned device: their journal, their placement, and the cleaning of zones. */
@NullMarked
package dev.tegula.zoned.volume;

import org.jspecify.annotations.NullMarked;
