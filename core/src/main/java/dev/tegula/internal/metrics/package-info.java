/** Counters and Flight Recorder events. */
package dev.tegula.internal.metrics;
