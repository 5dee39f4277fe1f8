package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.internal.io.RecordReader;
import dev.tegula.internal.io.RecordWriter;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The manifest file: the one commit point for flushes and compactions. One thread at a time.
 *
 * <p>Edits are appended and synced. The file is rewritten as one record, under another name and
 * then renamed, on opening, when its edits outgrow that record, after any failure, and on closing.
 * So a torn tail is never appended to, and a store that was closed has no tail that could be
 * mistaken for a torn one.
 */
public final class Manifest implements AutoCloseable {
  private static final long SALT = 0;
  private static final int MIN_EDIT_BYTES = 64 << 10;

  private record Tail(WritableFile file, RecordWriter records, long baseSize) {}

  private final Storage storage;
  private final LongConsumer counter;
  private @Nullable Tail tail;

  /** Creates a manifest that writes nothing until asked. {@code counter} is told of each write. */
  public Manifest(Storage storage, LongConsumer counter) {
    this.storage = storage;
    this.counter = counter;
  }

  /**
   * The latest state of a manifest, and the latest that is known to be synced. They differ by at
   * most the last edit.
   */
  public record Contents(ManifestState latest, ManifestState synced) {}

  public static ManifestState read(Storage storage) {
    try (ReadableFile file = storage.open(FileNames.MANIFEST)) {
      return read(storage, file).latest;
    }
  }

  static Contents read(Storage storage, ReadableFile file) {
    FileLocation origin = FileLocation.of(storage, FileNames.MANIFEST);
    RecordReader reader = new RecordReader(file, file.size(), origin, FormatHeader.MANIFEST, SALT);
    ManifestDecoder fields = new ManifestDecoder(origin, reader.version());
    long lastEdit = 0;
    try {
      for (Decoder record = reader.next(); record != null; record = reader.next()) {
        fields.read(record);
        lastEdit = reader.offset();
      }
      ManifestState latest = fields.state();
      // The first record is synced before the file gets its name.
      boolean synced = lastEdit == FormatHeader.SIZE || lastEdit < reader.syncedUpTo();
      return new Contents(latest, synced ? latest : readUpTo(lastEdit, file, origin));
    } catch (IllegalArgumentException e) {
      throw origin.damaged(reader.offset(), e.getMessage());
    }
  }

  private static ManifestState readUpTo(long end, ReadableFile file, FileLocation origin) {
    RecordReader reader = new RecordReader(file, end, origin, FormatHeader.MANIFEST, SALT);
    ManifestDecoder fields = new ManifestDecoder(origin, reader.version());
    for (Decoder record = reader.next(); record != null; record = reader.next()) {
      fields.read(record);
    }
    return fields.state();
  }

  /** Returns a state as the first record of a manifest has it. */
  public static Encoder encode(ManifestState state) {
    return ManifestEncoder.encode(state);
  }

  /**
   * Decodes what {@link #encode} wrote in the given format version. Malformed input throws {@link
   * IllegalArgumentException}.
   */
  public static ManifestState decode(Decoder record, FileLocation origin, int version) {
    ManifestDecoder fields = new ManifestDecoder(origin, version);
    fields.read(record);
    return fields.state();
  }

  /** Makes an edit durable. If this throws, a crash may or may not keep the edit. */
  void commit(ManifestState before, ManifestEdit edit) {
    if (tail == null
        || tail.records.size() + tail.file.padding() > 2 * tail.baseSize + MIN_EDIT_BYTES) {
      // The edit is still appended, so that a follower can tell when it has been synced.
      rewrite(before);
    }
    Tail open = requireNonNull(tail);
    Encoder fields = ManifestEncoder.encode(edit);
    if (fields.size() == 0) {
      return; // Its keyspace has been dropped. A record of no length would read as damage.
    }
    try {
      open.records.begin();
      open.records.finish(fields);
      open.file.flush();
      open.file.sync();
      open.records.mark(open.records.size());
      open.file.flush();
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Replaces the file by one that holds just this state. */
  public void rewrite(ManifestState state) {
    close();
    WritableFile file = storage.create(FileNames.NEW_MANIFEST, new Placement.Manifest());
    try {
      RecordWriter records = new RecordWriter(file, FormatHeader.MANIFEST, SALT, counter);
      records.begin();
      records.finish(ManifestEncoder.encode(state));
      file.flush();
      file.sync();
      storage.rename(FileNames.NEW_MANIFEST, FileNames.MANIFEST);
      storage.syncNames();
      tail = new Tail(file, records, records.size());
    } catch (RuntimeException | Error e) {
      file.close();
      throw e;
    }
  }

  /** Returns whether the file is known to be just the one record that was last rewritten. */
  public boolean isCompact() {
    return tail != null && tail.records.size() == tail.baseSize;
  }

  @Override
  public void close() {
    Tail open = tail;
    tail = null;
    if (open != null) {
      open.file.close();
    }
  }
}
