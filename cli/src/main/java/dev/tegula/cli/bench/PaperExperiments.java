package dev.tegula.cli.bench;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import dev.tegula.cli.report.TextTable;
import dev.tegula.cli.report.WorkloadResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/**
 * The trials of {@code --papers}: each paper's headline experiment and its baseline. Memtables and
 * tables are 1 MiB, so that little data makes a deep tree.
 *
 * @param records the number of 1 KiB values to load. Trials with 100-byte values load seven times
 *     as many
 */
record PaperExperiments(int records, int operations) {
  private static final Map<String, String> SMALL_TREE =
      Map.of("memtable.size", "1M", "table.size", "1M", "level.base", "10M");

  /** The number of emulated zones. They are sized so that the data fills three quarters of them. */
  private static final int ZONES = 86;

  private static final String LEVELED = "leveled, 1 KiB";
  private static final String LEVELED_SMALL = "leveled, 100 B";
  private static final String LEVELED_ON_ZONES = "leveled, mixed zones";

  private record Claim(String paper, String scheme, String baseline, String figure) {}

  private static final List<Claim> CLAIMS =
      List.of(
          new Claim("WiscKey", "wisckey", LEVELED, "loads 2.5x to 111x, gets 1.6x to 14x"),
          new Claim("WOKV", "wokv", LEVELED, "loads 1.42x, gets 1.47x"),
          new Claim("LWC-tree", "lwc", LEVELED, "writes up to 5x less"),
          new Claim("LSM-trie", "lsm-trie", LEVELED_SMALL, "amplifies 5 times, loads up to 20x"),
          new Claim("GearDB", "gear", LEVELED_ON_ZONES, "loads 1.71x"));

  List<Trial> trials() {
    long zoneSize = Math.max(16, 256L * records / 1_000_000) << 16;
    Map<String, String> zones =
        Map.of(
            "storage",
            "emulated-zones",
            "zone.size",
            Long.toString(zoneSize),
            "zone.count",
            Integer.toString(ZONES),
            "durability",
            "buffered");
    Map<String, String> mixed = new HashMap<>(zones);
    mixed.put("zone.placement", "mixed");
    return List.of(
        trial(LEVELED, "leveled", 1024, Map.of()),
        trial("wisckey", "wisckey", 1024, Map.of()),
        trial("wokv", "wokv", 1024, Map.of()),
        trial("lwc", "lwc", 1024, Map.of()),
        trial(LEVELED_SMALL, "leveled", 100, Map.of()),
        trial("lsm-trie", "lsm-trie", 100, Map.of()),
        trial(LEVELED_ON_ZONES, "leveled", 1024, mixed),
        trial("gear", "gear", 1024, zones));
  }

  private Trial trial(String label, String strategy, int valueSize, Map<String, String> more) {
    Map<String, String> options = new HashMap<>(SMALL_TREE);
    options.putAll(more);
    options.put("strategy", strategy);
    int count = valueSize == 100 ? Ints.saturatedCast(7L * records) : records;
    return new Trial(
        label,
        null,
        options,
        List.of(BenchWorkload.FILLRANDOM, BenchWorkload.READRANDOM),
        count,
        valueSize,
        false,
        operations,
        1,
        0,
        0,
        false,
        null);
  }

  /** Returns the rows of a table that compares each paper's figure with the measured one. */
  static List<List<String>> compare(List<WorkloadResult> results) {
    Map<WorkloadResult.Name, WorkloadResult> byName =
        Maps.uniqueIndex(results, WorkloadResult::name);
    BiFunction<BenchWorkload, String, WorkloadResult> find =
        (workload, label) ->
            requireNonNull(byName.get(new WorkloadResult.Name(workload.toString(), label)));
    List<List<String>> rows = new ArrayList<>();
    rows.add(
        List.of(
            "Paper",
            "Its figure",
            "Load",
            "Get",
            "Write amp",
            "Baseline's",
            "Tables a get",
            "Baseline's"));
    for (Claim claim : CLAIMS) {
      WorkloadResult load = find.apply(BenchWorkload.FILLRANDOM, claim.scheme);
      WorkloadResult get = find.apply(BenchWorkload.READRANDOM, claim.scheme);
      WorkloadResult baseLoad = find.apply(BenchWorkload.FILLRANDOM, claim.baseline);
      WorkloadResult baseGet = find.apply(BenchWorkload.READRANDOM, claim.baseline);
      rows.add(
          List.of(
              claim.paper,
              claim.figure,
              TextTable.cell(load.throughput() / baseLoad.throughput(), 2) + "x",
              TextTable.cell(get.throughput() / baseGet.throughput(), 2) + "x",
              TextTable.cell(load.writeAmplification(), 2),
              TextTable.cell(baseLoad.writeAmplification(), 2),
              TextTable.cell(get.readAmplification(), 2),
              TextTable.cell(baseGet.readAmplification(), 2)));
    }
    return rows;
  }
}
