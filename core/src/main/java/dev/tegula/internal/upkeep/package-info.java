/** Finding what is dead where compaction has no other reason to go. */
@NullMarked
package dev.tegula.internal.upkeep;

import org.jspecify.annotations.NullMarked;
