/** LevelDB's compaction policy, written against the public SPI alone. */
@NullMarked
package dev.tegula.internal.leveled;

import org.jspecify.annotations.NullMarked;
