/** Compaction, blob garbage collection, and the clean-up of dead entries and files. */
package dev.tegula.internal.compaction;
