package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.TreeReader;
import dev.tegula.internal.version.TreeState;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.Key;
import dev.tegula.spi.Node;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The CPU time that each compaction spends on the metadata of a large tree, with no I/O. The tree's
 * levels grow tenfold and are just within their limits, so the strategy has nothing to do.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class MetadataBenchmark {
  private static final int BOTTOM = 4;
  private static final long TABLE_BYTES = 8 << 20;

  @Param({"1000", "100000"})
  public int tables;

  @Param("leveled")
  public String strategy;

  private final Random random = new Random(1);
  private final Map<Long, Table> open = new HashMap<>();
  private TableFiles files;
  private TreeState state;
  private TreeReader reader;
  private CompactionStrategy planner;
  private long nextId = 1;

  @Setup
  public void setUp() {
    // No table is ever read, so the directory need not exist.
    files =
        new TableFiles(
            Storage.directory(Path.of("unused")),
            FileNames.PLAIN,
            TableFactory.plain(new KeyOrder(1, false, -1), true));
    List<VersionEdit.Placed> added = new ArrayList<>();
    for (int level = BOTTOM, count = tables * 9 / 10; level > 0; level--, count /= 10) {
      for (long i = 0; i < count; i++) {
        long width = Long.MAX_VALUE / count;
        Span span = new Span(key(i * width), key((i + 1) * width - 1));
        added.add(new VersionEdit.Placed(level, newRun(span, BOTTOM + 1 - level)));
      }
    }
    state =
        TreeState.empty(KeyspaceDefinition.ofDefault(false))
            .apply(VersionEdit.of(List.of(), added));
    state.tree().runs().forEach(run -> open.put(run.id(), files.table(run)));
    reader = TreeReader.EMPTY.advance(state.tree(), run -> requireNonNull(open.get(run.id())));
    Map<String, String> options =
        Map.of(
            "strategy", strategy,
            "table.size", Long.toString(TABLE_BYTES),
            "level.base", Long.toString(TABLE_BYTES * (tables / 1000 + 1)));
    planner = Config.resolve(options, Map.of(), "unused").newStrategy();
  }

  private static Key key(long number) {
    return Key.of(ByteBuffer.allocate(16).putLong(number).array());
  }

  /** One table in ten is small, as the last output of a compaction often is. */
  private Run newRun(Span span, long sequence) {
    long bytes = random.nextInt(10) == 0 ? TABLE_BYTES / 100 : TABLE_BYTES;
    return new Run(nextId++, bytes, span, 1000, 1000, 0, sequence, sequence);
  }

  /** Applies the version edit of a merge into the last level, and builds what readers search. */
  @Benchmark
  public TreeReader edit() {
    List<Run> above = state.tree().level(BOTTOM - 1).runs();
    List<Run> removed = new ArrayList<>(List.of(above.get(random.nextInt(above.size()))));
    List<VersionEdit.Placed> added = new ArrayList<>();
    for (Node node : state.tree().level(BOTTOM).overlapping(removed.get(0).span())) {
      removed.addAll(node.runs());
      added.add(new VersionEdit.Placed(BOTTOM, newRun(node.span(), 2)));
    }
    Tree after = state.apply(VersionEdit.of(removed, added)).tree();
    checkState(after.level(BOTTOM - 1).runs().size() == above.size() - 1, "The edit was lost.");
    // New tables go in an existing file, so that the set of files does not grow with each call.
    return reader.advance(
        after,
        run -> Objects.requireNonNullElseGet(open.get(run.id()), () -> files.table(run.at(1, 0))));
  }

  /** Asks the strategy what the scheduler asks after each edit. */
  @Benchmark
  public void idlePlan() {
    Tree tree = state.tree().whileRunning(List.of());
    checkState(planner.next(tree).isEmpty() && !planner.stalls(tree), "The tree is not idle.");
  }
}
