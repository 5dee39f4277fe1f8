package dev.tegula.internal.tools;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.table.format.TableTrailer;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.Quarantine;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.Key;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads every version of every key that is left in a damaged store, in no order. Each block is read
 * on its own. Without a manifest, the tables are found by their trailers.
 */
final class SalvageReader implements AutoCloseable {
  /** Receives a version. A deletion has no value, and a value that is lost reads as null. */
  interface Visitor {
    void visit(byte[] key, long sequence, long expiry, @Nullable Supplier<byte @Nullable []> value);
  }

  private static final RangeSet<Key> ALL_KEYS = ImmutableRangeSet.of(Range.all());

  /** What could not be read, a line each. */
  final Set<String> losses = new LinkedHashSet<>();

  private final Storage storage;
  private final @Nullable ManifestState manifest;
  private final FileNames names;

  /** The tables, each with the tree keys that it stands for. */
  private final Map<Run, RangeSet<Key>> runs = new LinkedHashMap<>();

  private final List<BlobFile> values = new ArrayList<>();
  private final Map<Long, RangeTombstone> ranges = new HashMap<>();
  private @Nullable KeyOrder order;
  private long flushed;

  /** Finds the tables and blob files of a locked storage. */
  SalvageReader(Storage storage) {
    this.storage = storage;
    manifest = readManifest();
    names = manifest == null ? FileNames.foundIn(storage.list()) : manifest.names();
    if (manifest != null) {
      order = new KeyOrder(manifest.storeId(), manifest.hashed(), -1);
      flushed = manifest.flushPoint().sequence();
      manifest.runs().forEach(placed -> runs.put(placed.run(), ALL_KEYS));
      manifest.quarantined().forEach(damaged -> runs.put(damaged.run(), damaged.lost()));
      if (manifest.options().containsKey(StoreLocation.UNFINISHED)) {
        losses.add(
            "The store is a copy that was cut short, so any number of keys never reached it.");
      }
      manifest.ranges().list().forEach(range -> ranges.put(range.sequence, range));
    } else {
      names.tablesIn(storage.list()).forEach(file -> attempt(() -> findRuns(file), "A table"));
    }
    if (order != null) {
      BlobFiles files =
          new BlobFiles(
              storage, new WalFiles(storage, order.seed(), names), ReadSettings.plain(false));
      (manifest == null ? findValues() : manifest.blobs())
          .forEach(run -> values.add(files.file(run)));
    }
  }

  private @Nullable ManifestState readManifest() {
    try {
      return Manifest.read(storage);
    } catch (CorruptionException e) {
      lose(
          "The manifest, which has the options, recent range deletes and where the log is and starts,",
          e);
      return null;
    }
  }

  Map<String, String> options() {
    return manifest == null ? Map.of() : manifest.options();
  }

  /** Returns the range tombstones, which are all known after the first pass. */
  RangeTombstones ranges() {
    return RangeTombstones.EMPTY.with(List.copyOf(ranges.values()));
  }

  /** Walks back through the tables of a file, each of which may be followed by padding. */
  private void findRuns(long file) {
    FileLocation origin = FileLocation.of(storage, names.table(file));
    try (ReadableFile bytes = storage.open(origin.name())) {
      for (long end = bytes.size(); end > 0; ) {
        byte[] tail = new byte[(int) Math.min(end, TableOutput.PAGE + TableTrailer.SIZE)];
        bytes.read(end - tail.length, tail, 0, tail.length);
        int at = tail.length - TableTrailer.SIZE;
        while (at >= 0 && TableTrailer.read(tail, at, origin).isEmpty()) {
          at--;
        }
        TableTrailer trailer = at < 0 ? null : TableTrailer.read(tail, at, origin).orElseThrow();
        long trailerEnd = end - tail.length + at + TableTrailer.SIZE;
        if (trailer == null || trailer.bytes() > trailerEnd || trailer.bytes() <= 0) {
          throw origin.damaged(end, "no table ends there");
        }
        end = trailerEnd - trailer.bytes();
        order = order == null ? new KeyOrder(trailer.storeId(), trailer.hashed(), -1) : order;
        runs.put(
            new Run(trailer.runId(), trailer.bytes(), new Span(Key.FIRST, Key.FIRST), 0, 0, 0, 0, 0)
                .at(file, end),
            ALL_KEYS);
      }
    }
  }

  /** Without a manifest any file may hold any blob, and only the checksum identifies it. */
  private List<BlobFileMetadata> findValues() {
    List<String> present = storage.list();
    return Stream.concat(
            names.logsIn(present).stream().map(id -> anyBlobs(true, id, names.log(id))),
            names.valuesIn(present).stream().map(id -> anyBlobs(false, id, names.values(id))))
        .toList();
  }

  private BlobFileMetadata anyBlobs(boolean logged, long number, String name) {
    try (ReadableFile file = storage.open(name)) {
      return new BlobFileMetadata(logged, number, file.size(), 0, Long.MAX_VALUE, 0);
    }
  }

  void forEach(Storage logs, Visitor visitor) {
    KeyOrder known = order;
    if (known == null) {
      losses.add(
          "The log is lost, if there is one: it cannot be read without the manifest or a table.");
      return;
    }
    for (Run run : runs.keySet()) {
      Range<Key> span = Range.closedOpen(run.span().first(), run.span().last().successor());
      attempt(() -> readTable(run, known, visitor), describe("A table", span, known));
    }
    if (logs != storage && !logs.list().contains(FileNames.owner(known.seed()))) {
      losses.add(
          "The log is not in %s, so any writes that were only there are lost."
              .formatted(logs.location()));
    }
    AtomicLong next = new AtomicLong(flushed + 1);
    WalFiles segments =
        new WalFiles(logs, known.seed(), manifest == null ? FileNames.foundIn(logs.list()) : names);
    for (long number :
        segments.present().tailSet(manifest == null ? 0 : manifest.flushPoint().firstSegment())) {
      attempt(() -> readLog(segments, number, next, visitor), "The rest of a segment of the log");
    }
  }

  private String describe(String part, Range<Key> keys, KeyOrder known) {
    return manifest == null
        ? part
        : part + ", with " + Quarantine.describe(keys, known.isHashed()) + ",";
  }

  private void readTable(Run run, KeyOrder known, Visitor visitor) {
    RangeSet<Key> wanted = requireNonNull(runs.get(run));
    Consumer<Entry> reader =
        entry -> {
          if (wanted.contains(Key.of(entry.copyKey()))) {
            visit(entry, known.userKey(entry), visitor);
          }
        };
    try (TableReader table = TableFactory.plain(known, false).reader(storage, names, run)) {
      for (int part = 0; part < table.parts(); part++) {
        try {
          table.forEachIn(part, reader);
        } catch (CorruptionException e) {
          // Without the manifest a table's span is unknown, and so are the keys of its parts.
          if (manifest == null) {
            lose("A block", e);
          } else if (wanted.intersects(table.keysOf(part))) {
            lose(describe("A block", table.keysOf(part), known), e);
          }
        }
      }
    }
  }

  private void visit(Entry entry, byte[] key, Visitor visitor) {
    if (entry.sequence == 0) {
      losses.add(
          "When a bulk load was made is lost with the manifest, so its keys count as the oldest.");
      entry.sequence = 1;
    }
    flushed = Math.max(flushed, entry.sequence);
    Supplier<byte @Nullable []> value =
        entry.kind.isBlob() ? () -> fetch(key, entry.handle()) : entry::copyValue;
    visitor.visit(
        key, entry.sequence, entry.expiry(), entry.kind == EntryKind.DELETE ? null : value);
  }

  private byte @Nullable [] fetch(byte[] key, BlobHandle handle) {
    String reason = "No file has it.";
    for (BlobFile file : values) {
      if (file.metadata().firstSequence() <= handle.number()
          && handle.number() <= file.metadata().lastSequence()) {
        try {
          return file.read(key, handle);
        } catch (CorruptionException e) {
          reason = manifest == null ? reason : FileLocation.withoutRemedy(e);
        }
      }
    }
    losses.add("The value of the key " + Key.of(key) + " could not be read. " + reason);
    return null;
  }

  private void readLog(WalFiles segments, long number, AtomicLong next, Visitor visitor) {
    try (ReadableFile file = segments.open(number)) {
      segments.forEachFrame(
          number,
          file,
          file.size(),
          (first, end, writes) -> {
            if (first > next.get()) {
              losses.add("Writes " + next + " to " + (first - 1) + " are missing from the log.");
            }
            if (first >= next.get()) {
              next.set(first);
              Batch.forEach(
                  writes,
                  (kind, bytes, keyAt, keyLength, valueLength) -> {
                    int valueAt = keyAt + keyLength;
                    byte[] key = Arrays.copyOfRange(bytes, keyAt, valueAt);
                    byte[] rest = Arrays.copyOfRange(bytes, valueAt, valueAt + valueLength);
                    visit(kind, key, rest, next.getAndIncrement(), visitor);
                  });
            }
          });
    }
  }

  private void visit(EntryKind kind, byte[] key, byte[] rest, long sequence, Visitor visitor) {
    if (kind == EntryKind.DELETE_RANGE) {
      ranges.put(sequence, new RangeTombstone(key, rest, sequence));
    } else {
      int size = rest.length - kind.suffix();
      visitor.visit(
          key,
          sequence,
          kind.suffix() > 0 ? Bytes.getLong(rest, size) : EntryKind.NEVER,
          kind == EntryKind.DELETE ? null : () -> Arrays.copyOf(rest, size));
    }
  }

  private void attempt(Runnable read, String what) {
    try {
      read.run();
    } catch (CorruptionException e) {
      lose(what, e);
    }
  }

  private void lose(String what, CorruptionException cause) {
    losses.add(what + " could not be read. " + FileLocation.withoutRemedy(cause));
  }

  @Override
  public void close() {
    values.forEach(BlobFile::close);
  }
}
