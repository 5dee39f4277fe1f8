/** The hashed table format of LSM-trie: buckets that need no index. */
package dev.tegula.internal.table.hashed;
