/** The newest writes, in direct memory. */
package dev.tegula.internal.memtable;
