/** An embedded, ordered key-value store. Start at {@code Store}. */
@NullMarked
package dev.tegula;

import org.jspecify.annotations.NullMarked;
