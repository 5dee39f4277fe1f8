package dev.tegula.internal.background;

/** A store's background work, all under one lock. */
public record Jobs(
    Background background, Flusher flusher, Compactor compactor, Collector collector) {}
