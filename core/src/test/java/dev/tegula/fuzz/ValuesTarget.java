package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.values.Packer;
import dev.tegula.internal.values.ValueFile;
import dev.tegula.internal.values.ValueFiles;
import dev.tegula.spi.Storage;
import dev.tegula.testing.Data;
import dev.tegula.testing.SimulatedDisk;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

public final class ValuesTarget {
  private static final int COUNT = 4;
  private static final byte[] VALUE = Data.value(0, 10);
  private static final Address ADDRESS =
      new Address(0, 0, VALUE.length, Checksum.of(VALUE, 0, VALUE.length));
  private static final int SLOTS_AT = COUNT * (Data.key(0).length + VALUE.length);
  private static final byte[] FILE = pack();
  private static final ValueRun RUN = new ValueRun(false, 1, FILE.length, 1, COUNT);
  private static final List<Integer> CHECKSUMS = Input.checksumsOf(FILE, SLOTS_AT);

  private ValuesTarget() {}

  private static ValueFiles files(Storage storage, boolean mapped) {
    return new ValueFiles(storage, new SegmentFiles(storage, 0), mapped, Paging.NONE);
  }

  private static byte[] pack() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Storage storage = disk.storage();
        Packer packer = files(storage, true).pack(1, written -> {})) {
      storage.lock();
      IntStream.rangeClosed(1, COUNT).forEach(i -> packer.add(i, Data.key(i), VALUE));
      packer.finish().orElseThrow().close();
    }
    return disk.files().get(FileNames.values(1));
  }

  public static void fuzzerTestOneInput(byte[] data) {
    Input input = new Input(data);
    Storage storage = Sample.holding(RUN.fileName(), input.harmSections(FILE, SLOTS_AT, CHECKSUMS));
    try (ValueFile file = files(storage, data.length % 2 == 0).file(RUN)) {
      for (int i = 1; i <= COUNT; i++) {
        int sequence = i;
        byte[] key = Data.key(i);
        input.read(
            () ->
                assertThat(
                        file.read(
                            key, new Address(sequence, 0, ADDRESS.length(), ADDRESS.checksum())))
                    .isEqualTo(VALUE));
      }
      input.read(
          () ->
              file.forEachKey(
                  (sequence, key) ->
                      assertThat(input.isResealed() || Arrays.equals(key, Data.key(sequence)))
                          .isTrue()));
    }
  }
}
