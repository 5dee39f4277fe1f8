package dev.tegula.jmh;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import dev.tegula.cli.bench.Dataset;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.directory.DirectoryStorage;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.internal.util.Bytes;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Entries per second out of a merge of mapped tables whose keys interleave at random. */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 5, time = 1)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls the set-up methods.
public class MergeBenchmark {
  private static final int ENTRIES = 200_000;

  @Param({"2", "5", "12"})
  public int runs;

  private final List<Table> tables = new ArrayList<>();
  private Path directory;
  private Storage storage;

  @Setup
  public void setUp() throws IOException {
    directory = Files.createTempDirectory("tegula-jmh-");
    storage = new DirectoryStorage(directory);
    TableFiles files =
        new TableFiles(
            storage, FileNames.PLAIN, TableFactory.plain(new KeyOrder(1, false, -1), true));
    Dataset data = new Dataset(ENTRIES, 100);
    for (int run = 0; run < runs; run++) {
      List<byte[]> keys =
          IntStream.iterate(run, i -> i < ENTRIES, i -> i + runs)
              .mapToObj(data::key)
              .sorted(Arrays::compareUnsigned)
              .toList();
      try (TableOutput out =
          files.create(
              run, run, new Plan.Output(Key.FIRST, 0, Long.MAX_VALUE), 0, 0, written -> {})) {
        TableWriter writer = files.factory.writer(out, files.factory.compression());
        Entry entry = new Entry();
        for (byte[] key : keys) {
          entry.key = key;
          entry.keyLength = key.length;
          entry.sequence = run + 1L;
          entry.setValue(Bytes.wrap(data.value(key)), 0, data.valueSize());
          writer.add(entry, true);
        }
        tables.add(files.open(writer.finish()));
      }
    }
  }

  @Benchmark
  @OperationsPerInvocation(ENTRIES)
  public void merge() {
    EntryCursor merged =
        MergingCursor.of(
            tables.stream().map(table -> table.cursor(Direction.FORWARD)).toList(),
            Direction.FORWARD);
    int seen = 0;
    for (Entry entry = merged.seek(null); entry != null; entry = merged.next()) {
      seen++;
    }
    checkState(seen == ENTRIES, "The merge gave %s of %s entries.", seen, ENTRIES);
  }

  @TearDown
  public void tearDown() throws IOException {
    tables.forEach(Table::close);
    storage.close();
    MoreFiles.deleteRecursively(directory, ALLOW_INSECURE);
  }
}
