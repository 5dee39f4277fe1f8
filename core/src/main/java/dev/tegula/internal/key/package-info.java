/** Entries, batches, cursors and range tombstones, as the engine passes them around. */
package dev.tegula.internal.key;
