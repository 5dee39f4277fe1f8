/** Bounded caches of open files and decoded blocks. */
@NullMarked
package dev.tegula.internal.cache;

import org.jspecify.annotations.NullMarked;
