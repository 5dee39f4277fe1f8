package dev.tegula.internal.engine;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import java.util.List;

/** Reads the state of a store that rises and falls. Safe from any thread, even after close. */
public record Gauges(
    VersionSet versions,
    ReadStates readStates,
    Snapshots snapshots,
    SpaceManager space,
    LsmTree lsmTree) {
  public Tree tree() {
    return versions.current().tree();
  }

  public List<BlobFileMetadata> blobFiles() {
    return versions.current().state().blobs();
  }

  public long liveBlobBytes() {
    ManifestState state = versions.current().state();
    return state.blobs().stream().mapToLong(state.garbage()::liveIn).sum();
  }

  public long deadBlobBytes() {
    ManifestState state = versions.current().state();
    return state.blobs().stream()
        .mapToLong(file -> file.bytes() - state.garbage().liveIn(file))
        .sum();
  }

  public int damagedFiles() {
    return versions.current().quarantined().size() + lsmTree.damagedBlobFiles();
  }

  public int rangeTombstones() {
    return versions.current().ranges().list().size();
  }

  /** Returns the live share of the zones that are writing or full, or zero if there are none. */
  public static double utilisation(List<Zone> zones) {
    List<Zone> used =
        zones.stream()
            .filter(zone -> zone.state() == Zone.State.WRITING || zone.state() == Zone.State.FULL)
            .toList();
    return (double) used.stream().mapToLong(Zone::live).sum()
        / Math.max(1, used.stream().mapToLong(Zone::capacity).sum());
  }
}
