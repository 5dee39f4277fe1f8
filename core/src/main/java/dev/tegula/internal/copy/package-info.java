/** Checking a whole store, and making others from it. */
@NullMarked
package dev.tegula.internal.copy;

import org.jspecify.annotations.NullMarked;
