/** Counting what a store does, and showing it to Micrometer. */
@NullMarked
package dev.tegula.internal.metrics;

import org.jspecify.annotations.NullMarked;
