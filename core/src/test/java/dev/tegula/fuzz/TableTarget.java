package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.GetContext;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableWriter;
import dev.tegula.spi.Key;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Data;
import dev.tegula.testing.SimulatedDisk;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Harms a sorted table, a hashed one, or the cluster of that one's filters. */
public final class TableTarget {
  private static final Run SORTED = Sample.CONTENTS.defaultTree().runs().get(0).run();
  private static final byte[] SORTED_FILE =
      Sample.FILES.get(Sample.CONTENTS.names().table(SORTED.id()));
  private static final KeyOrder BY_HASH = new KeyOrder(1, true, -1);
  private static final SimulatedDisk HASHED_DISK = new SimulatedDisk();
  private static final Run HASHED = writeHashed();
  private static final Map<String, List<Integer>> CHECKSUMS = new HashMap<>();

  private TableTarget() {}

  private static TableFiles files(Storage storage, KeyOrder order, boolean mapped) {
    FileNames names = order.isHashed() ? FileNames.PLAIN : Sample.CONTENTS.names();
    return new TableFiles(storage, names, TableFactory.plain(order, mapped));
  }

  /** Items of one size fill two buckets unevenly enough that some migrate or overflow. */
  private static Run writeHashed() {
    try (Storage storage = HASHED_DISK.storage();
        Memtable memtable = new Memtable(1 << 20, BY_HASH)) {
      storage.lock();
      Batch batch = new Batch();
      IntStream.range(0, 15).forEach(i -> batch.add(Data.key(i), new byte[490]));
      memtable.link(memtable.stage(batch, 1, Memtable.NO_THRESHOLD), 0);
      TableFiles files = files(storage, BY_HASH, true);
      try (TableOutput out =
          files.create(1, 1, new Plan.Output(Key.FIRST, 0, 1), 0, 0, written -> {})) {
        TableWriter writer = files.factory.writer(out, files.factory.compression());
        EntryCursor cursor = memtable.allVersions();
        for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next()) {
          writer.add(entry, true);
        }
        Run run = writer.finish();
        files.summarize(2, 0, List.of(run), written -> {});
        return run;
      }
    }
  }

  public static void fuzzerTestOneInput(byte[] data) {
    Input input = new Input(data);
    if (data.length % 3 == 0) {
      String name = Sample.CONTENTS.names().table(SORTED.id());
      read(input, Map.of(name, harm(input, "sorted", SORTED_FILE, 0)), SORTED, Sample.ORDER);
    } else {
      boolean clustered = data.length % 3 == 1;
      String name = clustered ? FileNames.PLAIN.cluster(2) : FileNames.PLAIN.table(1);
      Map<String, byte[]> files = HASHED_DISK.files();
      files.put(name, harm(input, name, files.get(name), clustered ? TableOutput.PAGE : 0));
      read(input, files, clustered ? RunNotes.summarized(HASHED, 2) : HASHED, BY_HASH);
    }
  }

  private static byte[] harm(Input input, String name, byte[] valid, int from) {
    return input.harmSections(
        valid, from, CHECKSUMS.computeIfAbsent(name, unused -> Input.checksumsOf(valid, from)));
  }

  private static void read(Input input, Map<String, byte[]> disk, Run run, KeyOrder order) {
    for (boolean mapped : new boolean[] {true, false}) {
      TableFiles files = files(SimulatedDisk.holding(disk).storage(), order, mapped);
      try (files.summaries;
          Table table = files.claim(run)) {
        for (int i = 0; i < 9; i++) {
          GetContext lookup = order.lookup(i == 8 ? new byte[0] : Data.key(i), 2);
          byte[] key = i == 8 ? null : lookup.key;
          input.read(() -> table.get(lookup));
          input.read(() -> walk(table.cursor(Direction.FORWARD), key, run));
          if (!order.isHashed()) {
            input.read(() -> walk(table.cursor(Direction.REVERSE), key, run));
          }
        }
      }
    }
  }

  private static void walk(EntryCursor cursor, byte[] from, Run run) {
    for (Entry entry = cursor.seek(from); entry != null; entry = cursor.next()) {
      assertThat((long) entry.copyValue().length).isLessThan(run.bytes());
    }
  }
}
