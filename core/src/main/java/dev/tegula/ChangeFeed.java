package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.feed.CommitReader;
import dev.tegula.internal.feed.LoggedCommit;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Reads the commits of a store that follow a sequence number, each one whole and in commit order.
 *
 * <pre>{@code
 * try (ChangeFeed feed = store.changes(after)) {
 *   Commit commit = feed.poll(Duration.ofSeconds(1));
 *   if (commit != null) {
 *     replica.write(commit.toBatch(replica));
 *   }
 * }
 * }</pre>
 *
 * <p>It reads the log (WAL), which a flush deletes unless {@link Options.Builder#logRetention}
 * keeps it. An open feed does not keep the log from being deleted, so one that falls behind the
 * retained log throws {@link SequenceUnavailableException}. Keys that expire, or that a {@link
 * CompactionFilter} drops, make no commits.
 *
 * <p>It is for one thread at a time, except that any thread may close it.
 */
public final class ChangeFeed implements AutoCloseable {
  /**
   * Writers do not signal feeds, which would slow them. So a feed that has caught up looks again
   * after a pause, which doubles.
   */
  private static final long FIRST_PAUSE = Duration.ofMillis(1).toNanos();

  private static final long LONGEST_PAUSE = Duration.ofMillis(16).toNanos();

  private final Engine engine;
  private final CommitReader commits;
  private volatile boolean closed;

  ChangeFeed(Engine engine, long after, boolean syncedOnly) {
    checkArgument(after >= 0, "A sequence number must be zero or more, not %s.", after);
    this.engine = engine;
    this.commits = engine.commits(after, syncedOnly);
  }

  /**
   * Returns the next commit, or null if none arrives within the timeout, which may be zero.
   *
   * @throws SequenceUnavailableException if the store no longer has that commit, or has lost one
   *     that the feed has already returned
   * @throws IllegalStateException if the feed or its store is closed, before or during the call
   */
  public @Nullable Commit poll(Duration timeout) {
    checkArgument(
        !Arguments.present(timeout, "timeout").isNegative(),
        "The argument 'timeout' must not be negative.");
    LoggedCommit commit = next();
    if (commit == null) {
      long start = System.nanoTime();
      long patience = TimeUnit.NANOSECONDS.convert(timeout);
      long left = patience;
      for (long pause = FIRST_PAUSE;
          commit == null && left > 0;
          pause = Math.min(2 * pause, LONGEST_PAUSE)) {
        Uninterruptibles.sleepUninterruptibly(Duration.ofNanos(Math.min(pause, left)));
        commit = next();
        left = patience - (System.nanoTime() - start);
      }
    }
    return commit == null ? null : new Commit(commit);
  }

  private @Nullable LoggedCommit next() {
    checkState(!closed, "The change feed is closed. Open another with Store.changes.");
    engine.requireOpen();
    return commits.next();
  }

  /** Ends the feed, and any {@link #poll} that is waiting. Closing again does nothing. */
  @Override
  public void close() {
    closed = true;
  }
}
