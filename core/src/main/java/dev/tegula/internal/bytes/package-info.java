/** Encoding, hashing and memory: what every format is made from. */
@NullMarked
package dev.tegula.internal.bytes;

import org.jspecify.annotations.NullMarked;
