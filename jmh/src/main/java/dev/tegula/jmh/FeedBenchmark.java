package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.util.Objects.requireNonNull;

import com.google.common.io.MoreFiles;
import dev.tegula.Change;
import dev.tegula.ChangeFeed;
import dev.tegula.Commit;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.bench.Dataset;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.AuxCounters;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The time until one writer at full speed has put its records, and a change feed on another thread
 * has decoded them all.
 */
@State(Scope.Thread)
@Fork(1)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 3)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class FeedBenchmark {
  /** Whose feed is read: that of the {@code writer} or of a {@code follower}, or {@code none}. */
  @Param({"none", "writer", "follower"})
  public String feed;

  @Param("3000000")
  public int records;

  private Dataset data;
  private Path directory;
  private Store store;
  private Store follower;

  /** How far the feed was behind at the last put. JMH adds it up over the iterations. */
  @State(Scope.Thread)
  @AuxCounters(AuxCounters.Type.EVENTS)
  public static class Lag {
    public double lagMillis;
  }

  @Setup(Level.Iteration)
  public void open() throws IOException {
    checkArgument(
        List.of("none", "writer", "follower").contains(feed), "There is no feed %s.", feed);
    data = new Dataset(records, 100);
    directory = Files.createTempDirectory("tegula-jmh-");
    store = Store.open(directory, Options.builder().logRetention(256 << 20).build());
    follower = Store.follow(directory);
  }

  @Benchmark
  public void putAndConsume(Lag lag) {
    CompletableFuture<Void> consumer =
        CompletableFuture.runAsync(
            feed.equals("none") ? () -> {} : this::consume, task -> new Thread(task).start());
    for (int number = 0; number < records; number++) {
      byte[] key = data.key(number);
      store.put(key, data.value(key));
    }
    long written = System.nanoTime();
    consumer.join();
    lag.lagMillis = (System.nanoTime() - written) / 1e6;
  }

  private void consume() {
    try (ChangeFeed commits = (feed.equals("writer") ? store : follower).changes(0)) {
      for (int number = 0; number < records; number++) {
        Commit commit =
            requireNonNull(commits.poll(Duration.ofMinutes(1)), "The feed ended early.");
        data.checked(data.key(number), ((Change.Put) commit.changes().get(0)).value());
      }
    }
  }

  @TearDown(Level.Iteration)
  public void delete() throws IOException {
    follower.close();
    store.close();
    MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
  }
}
