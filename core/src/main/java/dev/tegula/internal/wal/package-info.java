/** The write-ahead log (WAL). */
package dev.tegula.internal.wal;
