/** LMDB as a peer. */
@NullMarked
package dev.tegula.jmh.lmdb;

import org.jspecify.annotations.NullMarked;
