/**
 * For authors of compaction strategies and storage. A strategy decides from metadata, the engine
 * acts, and every byte goes through a {@link dev.tegula.spi.Storage}.
 */
@NullMarked
package dev.tegula.spi;

import org.jspecify.annotations.NullMarked;
