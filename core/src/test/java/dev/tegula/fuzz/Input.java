package dev.tegula.fuzz;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.format.RecordWriter;
import dev.tegula.internal.format.Stamp;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.testing.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.Arrays;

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

  /** Harms a file of records: either as it is, or in its one payload before that is framed. */
  byte[] harmRecords(Stamp stamp, long salt, byte[] payload) {
    return resealed ? frame(stamp, salt, harm(payload)) : harm(frame(stamp, salt, payload));
  }

  private static byte[] frame(Stamp stamp, long salt, byte[] payload) {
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
