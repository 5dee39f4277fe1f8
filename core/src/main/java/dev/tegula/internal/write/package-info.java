/** The write path: from a batch to the WAL, the memtable and visibility. */
@NullMarked
package dev.tegula.internal.write;

import org.jspecify.annotations.NullMarked;
