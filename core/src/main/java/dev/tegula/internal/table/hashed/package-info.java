/** The hashed table format of LSM-trie: buckets that need no index. */
@NullMarked
package dev.tegula.internal.table.hashed;

import org.jspecify.annotations.NullMarked;
