/** The tree of tables as readers search it. */
@NullMarked
package dev.tegula.internal.tree;

import org.jspecify.annotations.NullMarked;
