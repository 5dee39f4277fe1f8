/** The table format whose entries are sorted into blocks, under an index. */
@NullMarked
package dev.tegula.internal.sorted;

import org.jspecify.annotations.NullMarked;
