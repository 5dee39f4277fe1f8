/** The newest writes, in direct memory. */
@NullMarked
package dev.tegula.internal.memtable;

import org.jspecify.annotations.NullMarked;
