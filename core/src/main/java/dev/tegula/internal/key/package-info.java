/** Entries, batches, cursors and range tombstones, as the engine passes them around. */
@NullMarked
package dev.tegula.internal.key;

import org.jspecify.annotations.NullMarked;
