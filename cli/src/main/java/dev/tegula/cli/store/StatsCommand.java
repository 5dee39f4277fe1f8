package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import com.google.gson.GsonBuilder;
import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.common.ProgressTicker;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tegula stats}. */
@Command(
    name = "stats",
    description = "Prints a picture of a store's levels, and lists its keyspaces.")
public final class StatsCommand extends StoreCommand {
  private static final int BAR = 40;

  @Option(names = "--json", description = "Print JSON, with the store's options as well.")
  private boolean json;

  /** The names of these records' components are the keys of the JSON. */
  private record Summary(
      String strategy,
      String storage,
      List<Row> levels,
      long valueBytes,
      int rangeDeletes,
      int memtables,
      Map<String, String> options,
      List<KeyspaceSummary> keyspaces) {}

  private record Row(int level, int runs, long entries, long bytes) {}

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public StatsCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter unused) {
    // Names may be any text, which the locale's encoding might turn into question marks.
    try (Selection selected = keyspace.openToRead(path, options);
        PrintWriter out = new PrintWriter(StandardOutput.open())) {
      Stats stats = selected.store().stats();
      List<KeyspaceSummary> keyspaces =
          selected.keyspaces().stream().map(each -> KeyspaceSummary.of(each, stats)).toList();
      if (!selected.isWholeStore()) {
        // Levels are counted only for the whole store.
        out.println(json ? toJson(keyspaces.get(0)) : KeyspaceSummary.table(keyspaces));
      } else if (json) {
        out.println(toJson(summarize(selected.store(), stats, keyspaces)));
      } else {
        draw(summarize(selected.store(), stats, keyspaces), out);
      }
    }
  }

  private static Summary summarize(Store store, Stats stats, List<KeyspaceSummary> keyspaces) {
    Map<String, String> chosen = new TreeMap<>(store.options().asMap());
    chosen.remove("read.only");
    return new Summary(
        requireNonNull(chosen.get("strategy")),
        requireNonNull(chosen.get("storage")),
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

  private static String toJson(Record summary) {
    return Printable.json(new GsonBuilder().setPrettyPrinting().create().toJson(summary));
  }

  private static void draw(Summary summary, PrintWriter out) {
    long largest =
        summary.levels.stream()
            .mapToLong(Row::bytes)
            .reduce(Math.max(1, summary.valueBytes), Math::max);
    LongFunction<String> bar = bytes -> "#".repeat((int) Math.ceil((double) BAR * bytes / largest));
    out.println("Strategy " + summary.strategy + ", storage " + summary.storage + ".");
    out.println();
    line(out, "Level", "Runs", "Entries", "Size", "");
    for (Row row : summary.levels) {
      line(
          out,
          row.level,
          row.runs,
          String.format(Locale.ROOT, "%,d", row.entries),
          ProgressTicker.size(row.bytes),
          bar.apply(row.bytes));
    }
    if (summary.valueBytes > 0) {
      line(
          out,
          "Values",
          "",
          "",
          ProgressTicker.size(summary.valueBytes),
          bar.apply(summary.valueBytes));
    }
    if (summary.rangeDeletes > 0) {
      out.println("Range deletes that still hide entries: " + summary.rangeDeletes + ".");
    }
    if (summary.memtables > 0) {
      out.println("The log holds more writes, which the next open for writing will flush.");
    }
    if (summary.keyspaces.size() > 1) {
      out.println();
      out.println(KeyspaceSummary.table(summary.keyspaces));
    }
  }

  private static void line(PrintWriter out, Object... cells) {
    out.println(String.format(Locale.ROOT, "%-6s %6s %15s %11s  %s", cells).stripTrailing());
  }
}
