/** Bounded caches of open files and decoded blocks. */
package dev.tegula.internal.cache;
