package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordWriter;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.testing.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A fuzzer's bytes, as harm to a valid file. Half the time the checksums are then made right again,
 * so that the parsers behind them are reached.
 */
final class Input {
  private final ByteBuffer bytes;
  private final boolean resealed;

  Input(byte[] data) {
    bytes = ByteBuffer.wrap(data);
    resealed = bytes.hasRemaining() && (bytes.get() & 1) != 0;
  }

  boolean isResealed() {
    return resealed;
  }

  /** Overwrites bytes of a copy, and may cut it short. */
  byte[] harm(byte[] valid) {
    byte[] harmed = valid.clone();
    while (bytes.remaining() >= 3) {
      harmed[bytes.getChar() % harmed.length] = bytes.get();
    }
    return bytes.remaining() == 2 && !resealed
        ? Arrays.copyOf(harmed, bytes.getChar() % harmed.length)
        : harmed;
  }

  /** Finds the ends of sections, each of which is the checksum of all since the one before. */
  static List<Integer> checksumsOf(byte[] file, int from) {
    List<Integer> found = new ArrayList<>();
    for (int start = from, at = from + 1; at + Integer.BYTES <= file.length; at++) {
      if (Bytes.getInt(file, at) == Checksum.of(file, start, at - start)) {
        found.add(at);
        start = at + Integer.BYTES;
        at = start;
      }
    }
    assertThat(found).as("the checksums of the file").isNotEmpty();
    return found;
  }

  byte[] harmSections(byte[] valid, int from, List<Integer> checksums) {
    byte[] file = harm(valid);
    int start = from;
    for (int at : resealed ? checksums : List.<Integer>of()) {
      Bytes.setInt(file, at, Checksum.of(file, start, at - start));
      start = at + Integer.BYTES;
    }
    return file;
  }

  /** Harms a file of records: either as it is, or in its one payload before that is framed. */
  byte[] harmRecords(FormatHeader stamp, long salt, byte[] payload) {
    return resealed ? frame(stamp, salt, harm(payload)) : harm(frame(stamp, salt, payload));
  }

  private static byte[] frame(FormatHeader stamp, long salt, byte[] payload) {
    SimulatedDisk disk = new SimulatedDisk();
    try (Storage storage = disk.storage()) {
      storage.lock();
      try (WritableFile file = storage.create("file", new Placement.Log())) {
        RecordWriter records = new RecordWriter(file, stamp, salt, written -> {});
        records.begin().put(payload, 0, payload.length);
        records.finish(new Encoder());
        records.mark(records.size());
        file.flush();
      }
    }
    return disk.files().get("file");
  }

  /** Runs a reader, which may report corruption, or refuse by name what has a right checksum. */
  void read(Runnable reader) {
    try {
      reader.run();
    } catch (StoreException e) {
      if (!(e instanceof CorruptionException)
          && !(resealed && e.getMessage().contains("does not know"))) {
        throw e;
      }
    }
  }
}
