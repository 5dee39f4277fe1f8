/** An embedded, ordered key-value store. Start at {@link dev.tegula.Store}. */
@NullMarked
package dev.tegula;

import org.jspecify.annotations.NullMarked;
