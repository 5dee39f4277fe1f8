package dev.tegula.internal.blob;

import dev.tegula.internal.io.Checksum;
import dev.tegula.internal.io.FileOutput;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Placement;
import dev.tegula.spi.WritableFile;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Writes an {@link IndexedBlobLayout}, from blobs in any order. Closing early deletes it. */
public final class BlobFileWriter implements AutoCloseable {

  /** The bytes that the footer adds to a file. */
  public static final int FILE_OVERHEAD = IndexedBlobLayout.TAIL;

  /** A file's index cannot hold 2^27 blobs, so this many bits can number them. */
  private static final int SLOT_BITS = 27;

  private record Slot(long sequence, long location, int keyLength, int keyChecksum) {}

  private final BlobFiles files;
  private final long id;
  private final Compression codec;
  private final LongConsumer counter;
  private final List<Slot> slots = new ArrayList<>();
  private @Nullable WritableFile file;
  private @Nullable FileOutput out;
  private int smallestValue = Integer.MAX_VALUE;
  private long savedBytes;
  private boolean owned;

  BlobFileWriter(BlobFiles files, long id, Compression codec, LongConsumer counter) {
    this.codec = codec;
    this.files = files;
    this.id = id;
    this.counter = counter;
  }

  /** Returns the synthetic number for the n'th blob that is moved out of a table into a file. */
  public static long syntheticNumber(long id, int n) {
    return BlobHandle.FIRST_SYNTHETIC + (id << SLOT_BITS) + n;
  }

  /** Returns whether a synthetic number was assigned by a file whose id is below {@code id}. */
  public static boolean precedes(long syntheticNumber, long id) {
    return (syntheticNumber - BlobHandle.FIRST_SYNTHETIC) >>> SLOT_BITS < id;
  }

  public void add(long sequence, byte[] key, byte[] value) {
    byte[] packed = CompressedBlob.pack(value, codec);
    if (packed == null) {
      append(sequence, key, value, 0, value.length);
    } else {
      addPacked(sequence, key, packed, value.length);
    }
  }

  /** Adds a {@link CompressedBlob}. */
  void addPacked(long sequence, byte[] key, byte[] packed, int valueLength) {
    append(sequence, key, packed, packed.length, valueLength);
  }

  private void append(long sequence, byte[] key, byte[] stored, int packedLength, int valueLength) {
    if (out == null) {
      owned = true;
      file = files.storage.create(files.names().values(id), new Placement.Values());
      out = new FileOutput(file, counter);
    }
    smallestValue = Math.min(smallestValue, valueLength);
    savedBytes += Math.max(0, valueLength - stored.length);
    slots.add(
        new Slot(
            sequence,
            BlobLocation.of(out.position(), packedLength),
            key.length,
            Checksum.of(key, 0, key.length)));
    out.buffer().put(key, 0, key.length);
    out.put(ByteBuffer.wrap(stored), 0, stored.length);
    out.skipSection();
  }

  /** Syncs and opens the file, which the caller then owns. With no blobs there is no file. */
  public Optional<BlobFile> finish() {
    if (out == null || file == null) {
      return Optional.empty();
    }
    slots.sort(Comparator.comparingLong(Slot::sequence));
    Encoder bytes = out.buffer();
    for (Slot slot : slots) {
      bytes.putLong(slot.sequence);
      bytes.putLong(slot.location);
      bytes.putInt(slot.keyLength);
      bytes.putInt(slot.keyChecksum);
      out.drainIfFull();
    }
    out.endSection();
    bytes.putLong(files.names().identityOf(id));
    bytes.putInt(slots.size());
    out.endSection();
    FormatHeader.VALUES.writeTo(bytes);
    out.drain();
    file.flush();
    file.sync();
    closeFile();
    long first = slots.get(0).sequence;
    long last = slots.get(slots.size() - 1).sequence;
    BlobFile finished =
        files.open(
            new BlobFileMetadata(
                false, id, out.position(), first, last, smallestValue, savedBytes));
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
      files.deleteIndexed(id);
    }
  }
}
