/** Counters and Flight Recorder events. */
@NullMarked
package dev.tegula.internal.metrics;

import org.jspecify.annotations.NullMarked;
