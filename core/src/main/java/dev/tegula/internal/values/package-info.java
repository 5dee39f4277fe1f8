/** Large values, kept out of the tree: in the log where they were written, or packed anew. */
@NullMarked
package dev.tegula.internal.values;

import org.jspecify.annotations.NullMarked;
