/** The SSTable format: sorted data blocks, an index and a filter. */
package dev.tegula.internal.table.sorted;
