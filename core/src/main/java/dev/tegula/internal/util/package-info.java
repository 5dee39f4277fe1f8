/** Bytes, hashing, threads and option parsing, which know nothing of the store. */
@NullMarked
package dev.tegula.internal.util;

import org.jspecify.annotations.NullMarked;
