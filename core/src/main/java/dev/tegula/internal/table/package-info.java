/** Sorted runs on storage: blocks, an index, a filter and a footer. */
@NullMarked
package dev.tegula.internal.table;

import org.jspecify.annotations.NullMarked;
