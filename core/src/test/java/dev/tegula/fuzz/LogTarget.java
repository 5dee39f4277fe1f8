package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.wal.WalReplay;
import dev.tegula.spi.Storage;

public final class LogTarget {
  private static final String NAME = FileNames.PLAIN.log(2);
  private static final byte[] FRAME =
      Sample.firstRecord(Sample.FILES.get(Sample.CONTENTS.names().log(2)));

  private LogTarget() {}

  public static void fuzzerTestOneInput(byte[] data) {
    Input input = new Input(data);
    Storage storage = Sample.holding(NAME, input.harmRecords(FormatHeader.LOG, 2L << 40, FRAME));
    try (Memtable memtable = new Memtable(1, Sample.ORDER)) {
      WalReplay.Receiver receiver =
          (sequence, batch, segment, offset) ->
              memtable.link(memtable.stage(batch, sequence, 100), offset);
      input.read(
          () ->
              WalReplay.run(
                  new WalFiles(storage, 0, FileNames.PLAIN),
                  2,
                  Sample.CONTENTS.flushPoint().sequence(),
                  receiver));
      assertThat(data.length >= 3 || !memtable.isEmpty())
          .as("an unharmed log is replayed")
          .isTrue();
    }
  }
}
