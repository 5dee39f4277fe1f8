/** Compaction, blob garbage collection, and the clean-up of dead entries and files. */
@NullMarked
package dev.tegula.internal.compaction;

import org.jspecify.annotations.NullMarked;
