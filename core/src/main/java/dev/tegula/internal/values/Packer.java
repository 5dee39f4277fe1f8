package dev.tegula.internal.values;

import dev.tegula.internal.bytes.Encoder;
import dev.tegula.internal.entry.Address;
import dev.tegula.internal.format.Checksum;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.FileOutput;
import dev.tegula.internal.format.Stamp;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.spi.Placement;
import dev.tegula.spi.WritableFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes a {@link PackedLayout}. Values may come in any order. Closing early deletes the file. */
public final class Packer implements AutoCloseable {
  /** What packing adds to each key and value. */
  public static final int OVERHEAD = PackedLayout.SLOT;

  /** What packing adds to a file. */
  public static final int FILE_OVERHEAD = PackedLayout.TAIL;

  /** Two to the power of this many values would not fit the index of a file. */
  private static final int TICKET_BITS = 27;

  private record Slot(long sequence, long offset, int keyLength, int keyChecksum) {}

  private final ValueFiles files;
  private final long id;
  private final LongConsumer counter;
  private final List<Slot> slots = new ArrayList<>();
  private @Nullable WritableFile file;
  private @Nullable FileOutput out;
  private boolean owned;

  Packer(ValueFiles files, long id, LongConsumer counter) {
    this.files = files;
    this.id = id;
    this.counter = counter;
  }

  /** Returns the number for a value that comes out of a table, and is added next. */
  public long nextTicket() {
    return Address.FIRST_TICKET + (id << TICKET_BITS) + slots.size();
  }

  public void add(long sequence, byte[] key, byte[] value) {
    if (out == null) {
      owned = true;
      file = files.storage.create(FileNames.values(id), new Placement.Values());
      out = new FileOutput(file, counter);
    }
    slots.add(new Slot(sequence, out.position(), key.length, Checksum.of(key, 0, key.length)));
    out.buffer().put(key, 0, key.length);
    out.put(ByteBuffer.wrap(value), 0, value.length);
    out.skipSection();
  }

  /**
   * Completes, syncs and opens the file, which is then the caller's. With no values there is none.
   */
  public Optional<ValueFile> finish() {
    if (out == null || file == null) {
      return Optional.empty();
    }
    slots.sort(Comparator.comparingLong(Slot::sequence));
    Encoder bytes = out.buffer();
    for (Slot slot : slots) {
      bytes.putLong(slot.sequence);
      bytes.putLong(slot.offset);
      bytes.putInt(slot.keyLength);
      bytes.putInt(slot.keyChecksum);
      out.drainIfFull();
    }
    out.endSection();
    bytes.putLong(id);
    bytes.putInt(slots.size());
    out.endSection();
    Stamp.VALUES.writeTo(bytes);
    out.drain();
    file.flush();
    file.sync();
    closeFile();
    ValueFile finished =
        files.open(
            new ValueRun(
                false,
                id,
                out.position(),
                slots.get(0).sequence,
                slots.get(slots.size() - 1).sequence));
    owned = false;
    return Optional.of(finished);
  }

  private void closeFile() {
    WritableFile open = file;
    file = null;
    if (open != null) {
      open.close();
    }
  }

  @Override
  public void close() {
    closeFile();
    if (owned) {
      files.deletePacked(id);
    }
  }
}
