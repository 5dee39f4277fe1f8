package dev.tegula.cli.ycsb;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Inserts load phases between the workloads, so that each workload finds the records that it
 * expects.
 */
final class PhasePlanner {
  private PhasePlanner() {}

  /**
   * Returns the phases that run the {@code standard} workloads and then the {@code custom} ones.
   * Standard workloads share a store until one adds records: YCSB numbers new keys from the loaded
   * count, so the next would overwrite them. A custom one may shape its records as it likes, and
   * always gets a store of its own.
   */
  static List<Phase> of(
      List<YcsbWorkload> standard, List<YcsbWorkload> custom, Map<String, String> overrides) {
    List<Phase> phases = new ArrayList<>();
    boolean loaded = false;
    for (YcsbWorkload workload : standard) {
      WorkloadProperties settings = new WorkloadProperties(workload, overrides);
      if (settings.skipReason().isPresent()) {
        phases.add(new Phase(workload.name(), false, settings));
        continue;
      }
      if (!loaded) {
        addLoad(phases, settings);
      }
      phases.add(new Phase(workload.name(), false, settings));
      loaded = !settings.addsRecords();
    }
    for (YcsbWorkload workload : custom) {
      WorkloadProperties settings = new WorkloadProperties(workload, overrides);
      if (settings.skipReason().isEmpty()) {
        addLoad(phases, settings);
      }
      phases.add(new Phase(workload.name(), false, settings));
    }
    return phases;
  }

  private static void addLoad(List<Phase> phases, WorkloadProperties settings) {
    phases.add(
        new Phase(phases.stream().noneMatch(Phase::load) ? "load" : "reload", true, settings));
  }
}
