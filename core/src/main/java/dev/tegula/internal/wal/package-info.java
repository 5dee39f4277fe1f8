/** The write-ahead log (WAL). */
@NullMarked
package dev.tegula.internal.wal;

import org.jspecify.annotations.NullMarked;
