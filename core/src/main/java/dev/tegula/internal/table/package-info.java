/** A store's tables, in whichever format, and the files that they are in. */
@NullMarked
package dev.tegula.internal.table;

import org.jspecify.annotations.NullMarked;
