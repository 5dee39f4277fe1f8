/** The built-in compaction strategies, written against the public SPI alone. */
package dev.tegula.internal.strategy;
