package dev.tegula.internal.background;

import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;

/** What every kind of job works with. */
public record Workshop(
    JobScheduler background,
    VersionSet versions,
    ReadStates readStates,
    Snapshots snapshots,
    SpaceManager space,
    Counters counters) {}
