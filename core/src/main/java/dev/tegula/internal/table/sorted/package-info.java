/** The SSTable format: sorted data blocks, an index and a filter. */
@NullMarked
package dev.tegula.internal.table.sorted;

import org.jspecify.annotations.NullMarked;
