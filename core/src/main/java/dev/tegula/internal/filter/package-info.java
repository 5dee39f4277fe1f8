/** Bloom filters, which let a get pass over a table without searching it. */
@NullMarked
package dev.tegula.internal.filter;

import org.jspecify.annotations.NullMarked;
