package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Data;
import dev.tegula.testing.SimulatedDisk;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

public final class ValuesTarget {
  private static final int COUNT = 4;

  private static final byte[] FILE = pack();
  private static final int SLOTS_AT =
      FILE.length - BlobFileWriter.FILE_OVERHEAD - COUNT * (int) BlobRecord.size(0, 0);

  private static final BlobFileMetadata RUN =
      new BlobFileMetadata(false, 1, FILE.length, 1, COUNT, 0, 0);
  private static final List<Integer> CHECKSUMS = Input.checksumsOf(FILE, SLOTS_AT);

  private ValuesTarget() {}

  /** Every other value is stored compressed. */
  private static byte[] value(int number) {
    return number % 2 == 0 ? Data.value(0, 10) : Data.bytes("value ".repeat(20));
  }

  private static BlobFiles files(Storage storage, boolean mapped) {
    return new BlobFiles(
        storage, new WalFiles(storage, 0, FileNames.PLAIN), ReadSettings.plain(mapped));
  }

  private static byte[] pack() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Storage storage = disk.storage();
        BlobFileWriter blobWriter =
            files(storage, true).create(1, Compression.LZ4, written -> {})) {
      storage.lock();
      IntStream.rangeClosed(1, COUNT).forEach(i -> blobWriter.add(i, Data.key(i), value(i)));
      blobWriter.finish().orElseThrow().close();
    }
    return disk.files().get(FileNames.PLAIN.values(1));
  }

  public static void fuzzerTestOneInput(byte[] data) {
    Input input = new Input(data);
    Storage storage =
        Sample.holding(
            RUN.fileName(FileNames.PLAIN), input.harmSections(FILE, SLOTS_AT, CHECKSUMS));
    try (BlobFile file = files(storage, data.length % 2 == 0).file(RUN)) {
      for (int i = 1; i <= COUNT; i++) {
        byte[] value = value(i);
        BlobHandle handle = new BlobHandle(i, 0, value.length, Checksum.of(value, 0, value.length));
        byte[] key = Data.key(i);
        input.read(() -> assertThat(file.read(key, handle)).isEqualTo(value));
      }
      input.read(
          () ->
              file.forEach(
                  (blob, key) ->
                      assertThat(input.isResealed() || Arrays.equals(key, Data.key(blob.number())))
                          .isTrue()));
    }
  }
}
