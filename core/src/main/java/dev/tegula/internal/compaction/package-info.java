/** Carrying out plans: checking them, choosing what survives, and writing new runs. */
@NullMarked
package dev.tegula.internal.compaction;

import org.jspecify.annotations.NullMarked;
