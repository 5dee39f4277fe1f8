/** What the table formats have in common: filters, compression and the trailer. */
package dev.tegula.internal.table.format;
