/** Versions of keys as the engine passes them around: batches, lookups, cursors and merges. */
@NullMarked
package dev.tegula.internal.entry;

import org.jspecify.annotations.NullMarked;
