package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.common.Sizes;
import dev.tegula.cli.report.TextTable;
import dev.tegula.internal.util.OptionParsers;
import dev.tegula.internal.version.LogHistory;
import dev.tegula.spi.Setting;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tegula watch}. */
@Command(
    name = "watch",
    description = "Shows the writes, levels and backlog of a store in use, until Ctrl-C.")
public final class WatchCommand extends StoreCommand {
  /** Moves a terminal's cursor to the top, and clears the screen. */
  private static final String CLEAR = "\033[H\033[J";

  @Option(
      names = "--interval",
      paramLabel = "TIME",
      description = "The time between updates, such as 200ms or 5s. Default: 1s.")
  private String interval = "1s";

  @Option(names = "--count", paramLabel = "N", description = "Stop after N updates.")
  private long count = Long.MAX_VALUE;

  /** Creates the command, for picocli to fill in. */
  public WatchCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter unused) throws IOException {
    Duration pause =
        Duration.ofMillis(Setting.of("--interval", 0L, OptionParsers::millis).parse(interval));
    checkArgument(count > 0, "--count must be at least 1.");
    try (Store store = Store.follow(path, options);
        Writer out = StandardOutput.open()) {
      long before = store.sequence();
      long then = System.nanoTime();
      for (long view = 0; view < count; view++) {
        if (view > 0) {
          Uninterruptibles.sleepUninterruptibly(pause.minusNanos(System.nanoTime() - then));
        }
        long now = System.nanoTime();
        store.refresh();
        long writes = store.sequence() - before;
        // After a crash of the writer the numbers skip ahead, and say nothing of the rate.
        boolean known = view > 0 && writes >= 0 && writes < LogHistory.SKIP;
        out.write(
            (Printable.isTerminal() ? CLEAR : view > 0 ? "\n" : "")
                + draw(store, known ? writes * 1e9 / (now - then) : null));
        out.flush();
        before = store.sequence();
        then = now;
      }
    }
  }

  private static String draw(Store store, @Nullable Double rate) {
    StoreSummary summary = StoreSummary.of(store);
    StringWriter text = new StringWriter();
    PrintWriter out = new PrintWriter(text);
    out.println(
        "Writes a second: "
            + TextTable.cell(rate, 0)
            + ". Sequence number: "
            + summary.sequence()
            + ".");
    out.println(
        "Unflushed: "
            + Sizes.format(store.stats().memtableBytes())
            + ". Compaction backlog: "
            + Sizes.format(
                summary.keyspaces().stream().mapToLong(KeyspaceSummary::backlogBytes).sum())
            + ".");
    summary.draw(out);
    return text.toString();
  }
}
