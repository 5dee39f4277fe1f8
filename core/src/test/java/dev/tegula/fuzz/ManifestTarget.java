package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Storage;
import dev.tegula.testing.SimulatedDisk;

public final class ManifestTarget {
  private static final byte[] RECORD = record();

  private ManifestTarget() {}

  private static byte[] record() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Storage storage = disk.storage();
        Manifest manifest = new Manifest(storage, written -> {})) {
      storage.lock();
      manifest.rewrite(Sample.CONTENTS);
    }
    return Sample.firstRecord(disk.files().get(FileNames.MANIFEST));
  }

  public static void fuzzerTestOneInput(byte[] data) {
    Input input = new Input(data);
    Storage storage =
        Sample.holding(FileNames.MANIFEST, input.harmRecords(FormatHeader.MANIFEST, 0, RECORD));
    input.read(
        () -> {
          ManifestState contents = Manifest.read(storage);
          assertThat(
                  input.isResealed()
                      || contents.defaultTree().runs().equals(Sample.CONTENTS.defaultTree().runs()))
              .isTrue();
        });
  }
}
