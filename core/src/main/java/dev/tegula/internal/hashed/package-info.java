/** The table format whose entries are hashed into buckets, and its clustered filters. */
@NullMarked
package dev.tegula.internal.hashed;

import org.jspecify.annotations.NullMarked;
