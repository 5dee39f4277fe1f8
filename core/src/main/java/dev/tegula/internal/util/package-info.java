/** Bytes, hashing, threads and option parsing, which know nothing of the store. */
package dev.tegula.internal.util;
