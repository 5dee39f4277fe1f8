/** The built-in compaction strategies, written against the public SPI alone. */
@NullMarked
package dev.tegula.internal.strategy;

import org.jspecify.annotations.NullMarked;
