/** The strategies. They are policy alone, and use nothing but {@code dev.tegula.spi}. */
@NullMarked
package dev.tegula.compaction;

import org.jspecify.annotations.NullMarked;
