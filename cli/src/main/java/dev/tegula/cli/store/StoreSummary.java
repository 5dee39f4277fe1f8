package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.cli.common.Sizes;
import java.io.PrintWriter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.IntStream;

/**
 * What {@code stats} and {@code watch} say of a store. The names of the components are the keys of
 * the JSON.
 */
record StoreSummary(
    String strategy,
    String storage,
    long sequence,
    List<Row> levels,
    long valueBytes,
    int rangeDeletes,
    int memtables,
    Map<String, String> options,
    List<KeyspaceSummary> keyspaces) {
  private static final int BAR = 40;

  record Row(int level, int runs, long entries, long bytes) {}

  static StoreSummary of(Store store) {
    Stats stats = store.stats();
    Map<String, String> chosen = new TreeMap<>(store.options().asMap());
    chosen.remove("read.only");
    List<KeyspaceSummary> keyspaces =
        new Selection(store, store)
            .keyspaces().stream().map(each -> KeyspaceSummary.of(each, stats)).toList();
    return new StoreSummary(
        keyspaces.get(0).strategy(),
        requireNonNull(chosen.get("storage")),
        store.sequence(),
        IntStream.range(0, stats.levels())
            .mapToObj(
                level ->
                    new Row(
                        level,
                        stats.levelRuns(level),
                        stats.levelEntries(level),
                        stats.levelBytes(level)))
            .toList(),
        stats.liveValueBytes() + stats.deadValueBytes(),
        stats.rangeDeletes(),
        stats.memtables(),
        chosen,
        keyspaces);
  }

  void draw(PrintWriter out) {
    long largest = levels.stream().mapToLong(Row::bytes).reduce(Math.max(1, valueBytes), Math::max);
    LongFunction<String> bar = bytes -> "#".repeat((int) Math.ceil((double) BAR * bytes / largest));
    out.println("Strategy " + strategy + ", storage " + storage + ".");
    out.println();
    line(out, "Level", "Runs", "Entries", "Size", "");
    for (Row row : levels) {
      line(
          out,
          row.level,
          row.runs,
          String.format(Locale.ROOT, "%,d", row.entries),
          Sizes.format(row.bytes),
          bar.apply(row.bytes));
    }
    if (valueBytes > 0) {
      line(out, "Values", "", "", Sizes.format(valueBytes), bar.apply(valueBytes));
    }
    if (rangeDeletes > 0) {
      out.println("Range deletes that still hide entries: " + rangeDeletes + ".");
    }
    if (memtables > 0) {
      out.println("The log holds more writes, which have yet to be flushed.");
    }
    if (keyspaces.size() > 1) {
      out.println();
      out.println(KeyspaceSummary.table(keyspaces));
    }
  }

  private static void line(PrintWriter out, Object... cells) {
    out.println(String.format(Locale.ROOT, "%-6s %6s %15s %11s  %s", cells).stripTrailing());
  }
}
