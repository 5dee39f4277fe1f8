package dev.tegula.internal.background;

import dev.tegula.internal.threads.Fuse;

/** A store's background work, all under one lock, and the fuse that stops it. */
public record Jobs(
    Fuse fuse,
    Workshop shop,
    Flusher flusher,
    Compactor compactor,
    Reclaimer reclaimer,
    Collector collector) {}
