package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Futures;
import dev.tegula.Change;
import dev.tegula.ChangeFeed;
import dev.tegula.Commit;
import dev.tegula.Options;
import dev.tegula.Store;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tegula tail}. */
@Command(
    name = "tail",
    description = "Prints a store's commits as they are made, one line of JSON for each.")
public final class TailCommand extends StoreCommand {
  private static final int REFRESH_SECONDS = 5;

  @Option(
      names = "--after",
      paramLabel = "N",
      description =
          "Print the commits after this sequence number. Default: that of the latest commit.")
  private @Nullable Long after;

  @Option(names = "--synced", description = "Print a commit only once it would survive power loss.")
  private boolean synced;

  @Option(names = "--limit", paramLabel = "N", description = "Stop after N commits.")
  private long limit = Long.MAX_VALUE;

  @Option(
      names = "--no-wait",
      description = "Stop at the latest commit instead of waiting for more.")
  private boolean stopsAtEnd;

  @Option(names = "--base64", description = "Use base64 even for text.")
  private boolean base64;

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public TailCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter unused) throws IOException {
    checkArgument(limit >= 0, "--limit must not be negative.");
    String only = keyspace.name();
    // Wait only as a follower. A read-only store holds a lock that would keep the writer out.
    try (Store store = stopsAtEnd ? openToRead(path, options) : Store.follow(path, options);
        Writer out = StandardOutput.open()) {
      if (only != null && !only.isEmpty()) {
        store.keyspace(only); // This refuses an unknown name.
      }
      long start = after == null ? store.sequence() : after;
      try (ChangeFeed feed = synced ? store.syncedChanges(start) : store.changes(start)) {
        // Refresh regularly, or the follower would hold on to the files that the writer deletes.
        ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        try {
          print(
              feed,
              only,
              out,
              timer.scheduleWithFixedDelay(
                  store::refresh, REFRESH_SECONDS, REFRESH_SECONDS, TimeUnit.SECONDS));
        } finally {
          timer.shutdown();
        }
      }
    }
  }

  private void print(ChangeFeed feed, @Nullable String only, Writer out, Future<?> refreshes)
      throws IOException {
    for (long printed = 0; printed < limit; ) {
      if (refreshes.isDone()) {
        rethrow(refreshes);
      }
      Commit commit = feed.poll(Duration.ZERO);
      if (commit == null) {
        out.flush();
        if (stopsAtEnd) {
          return;
        }
        commit = feed.poll(Duration.ofSeconds(REFRESH_SECONDS));
      }
      List<Change> changes =
          commit == null
              ? List.of()
              : commit.changes().stream()
                  .filter(change -> only == null || change.keyspace().equals(only))
                  .toList();
      if (commit != null && !changes.isEmpty()) {
        JsonLines.write(commit.sequence(), changes, base64, out);
        printed++;
      }
    }
  }

  private static void rethrow(Future<?> failed) {
    try {
      Futures.getDone(failed);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
    }
  }
}
