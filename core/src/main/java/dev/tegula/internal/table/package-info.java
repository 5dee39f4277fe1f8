/** A store's tables, in whichever format, and the files that they are in. */
package dev.tegula.internal.table;
