/** What the table formats have in common: filters, compression and the trailer. */
@NullMarked
package dev.tegula.internal.table.format;

import org.jspecify.annotations.NullMarked;
