/** LevelDB as a peer. */
@NullMarked
package dev.tegula.jmh.leveldb;

import org.jspecify.annotations.NullMarked;
