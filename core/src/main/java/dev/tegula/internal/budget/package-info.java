/** What stores that share a budget have in common. */
@NullMarked
package dev.tegula.internal.budget;

import org.jspecify.annotations.NullMarked;
