package dev.tegula.fuzz;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.WriteBatch;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Data;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.SimulatedDisk;
import java.util.Arrays;
import java.util.Map;

/** The files of a small, valid store, for fuzzers to start from. */
final class Sample {
  static final Map<String, byte[]> FILES = files();
  static final ManifestState CONTENTS = Manifest.read(SimulatedDisk.holding(FILES).storage());

  static final KeyOrder ORDER = new KeyOrder(CONTENTS.storeId(), false, -1);

  private Sample() {}

  private static Map<String, byte[]> files() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Store store =
        Stores.open(
            disk.storage(),
            new SeededScheduler(0, () -> {}),
            Options.builder().memtableSize(1 << 16).build())) {
      for (int i = 0; i < 24; i++) {
        store.put(Data.key(i / 3), new byte[i % 6 == 0 ? 2100 : i]);
        store.snapshot();
      }
      store.delete(Data.key(3));
      store.flush();
      store.write(
          new WriteBatch()
              .put(Data.key(1), Data.key(2))
              .delete(Data.key(3))
              .put(new byte[0], new byte[200]));
      return disk.files();
    }
  }

  /** Returns the payload of a file's first record. */
  static byte[] firstRecord(byte[] file) {
    int start = FormatHeader.SIZE + 8;
    return Arrays.copyOfRange(file, start, start + Bytes.getInt(file, start - 4));
  }

  static Storage holding(String name, byte[] file) {
    return SimulatedDisk.holding(Map.of(name, file)).storage();
  }
}
