/** Reads a RocksDB or LevelDB database through the user's own rocksdbjni. */
@NullMarked
package dev.tegula.cli.migrate;

import org.jspecify.annotations.NullMarked;
