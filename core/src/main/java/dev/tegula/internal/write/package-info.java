/** The write path: from a batch to the WAL, the memtable and visibility. */
package dev.tegula.internal.write;
