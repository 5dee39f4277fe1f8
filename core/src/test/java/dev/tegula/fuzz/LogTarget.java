package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.log.Replay;
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.spi.Storage;

public final class LogTarget {
  private static final String NAME = FileNames.log(2);
  private static final byte[] FRAME = Sample.firstRecord(Sample.FILES.get(NAME));

  private LogTarget() {}

  public static void fuzzerTestOneInput(byte[] data) {
    Input input = new Input(data);
    Storage storage = Sample.holding(NAME, input.harmRecords(Stamp.LOG, 2L << 40, FRAME));
    try (Memtable memtable = new Memtable(1, 1, Sample.ORDER)) {
      Replay.Receiver receiver =
          (sequence, batch, segment, offset) ->
              memtable.link(memtable.stage(batch, sequence, 100), offset);
      input.read(
          () ->
              Replay.run(
                  new SegmentFiles(storage, 0),
                  2,
                  Sample.CONTENTS.progress().sequence(),
                  receiver));
      assertThat(data.length >= 3 || !memtable.isEmpty())
          .as("an unharmed log is replayed")
          .isTrue();
    }
  }
}
