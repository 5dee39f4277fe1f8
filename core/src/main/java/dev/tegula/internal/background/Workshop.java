package dev.tegula.internal.background;

import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.view.Snapshots;
import dev.tegula.internal.view.Views;

/** What every kind of job works with. */
public record Workshop(
    Background background,
    Catalog catalog,
    Views views,
    Snapshots snapshots,
    Space space,
    Counters counters) {}
