package dev.tegula.internal.copy;

import dev.tegula.CorruptionException;
import dev.tegula.internal.bytes.Bytes;
import dev.tegula.internal.engine.Site;
import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.internal.entry.Kind;
import dev.tegula.internal.entry.RangeDelete;
import dev.tegula.internal.entry.RangeDeletes;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.format.Paging;
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.internal.manifest.Contents;
import dev.tegula.internal.manifest.Manifest;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.run.Label;
import dev.tegula.internal.run.RunOutput;
import dev.tegula.internal.run.RunReader;
import dev.tegula.internal.table.Formats;
import dev.tegula.internal.values.ValueFile;
import dev.tegula.internal.values.ValueFiles;
import dev.tegula.spi.Key;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every version of every key that can still be read from a damaged store, in no order. Each block
 * stands alone, and without a manifest the tables are found by their labels.
 */
final class Remains implements AutoCloseable {
  /** Receives a version. A deletion has no value, and a value that is lost reads as null. */
  interface Visitor {
    void visit(byte[] key, long sequence, long expiry, @Nullable Supplier<byte @Nullable []> value);
  }

  /** What could not be read, a line each. */
  final Set<String> losses = new LinkedHashSet<>();

  private final Storage storage;
  private final @Nullable Contents manifest;
  private final List<Run> runs = new ArrayList<>();
  private final List<ValueFile> values = new ArrayList<>();
  private final Map<Long, RangeDelete> ranges = new HashMap<>();
  private @Nullable KeyOrder order;
  private long flushed;

  /** Surveys locked storage. */
  Remains(Storage storage) {
    this.storage = storage;
    manifest = readManifest();
    if (manifest != null) {
      order = new KeyOrder(manifest.storeId(), manifest.hashed(), -1);
      flushed = manifest.progress().sequence();
      manifest.runs().forEach(placed -> runs.add(placed.run()));
      if (manifest.options().containsKey(Site.UNFINISHED)) {
        losses.add(
            "The store is a copy that was cut short, so any number of keys never reached it.");
      }
      manifest.ranges().list().forEach(range -> ranges.put(range.sequence, range));
    } else {
      FileNames.tablesIn(storage.list()).forEach(file -> attempt(() -> findRuns(file), "A table"));
    }
    if (order != null) {
      ValueFiles files =
          new ValueFiles(storage, new SegmentFiles(storage, order.seed()), false, Paging.NONE);
      (manifest == null ? findValues() : manifest.values())
          .forEach(run -> values.add(files.file(run)));
    }
  }

  private @Nullable Contents readManifest() {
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

  /** Returns the range deletes, which are all known after the first pass. */
  RangeDeletes ranges() {
    return RangeDeletes.EMPTY.with(List.copyOf(ranges.values()));
  }

  /** Walks back through the tables of a file, each of which may be followed by padding. */
  private void findRuns(long file) {
    Origin origin = Origin.of(storage, FileNames.table(file));
    try (ReadableFile bytes = storage.open(origin.name())) {
      for (long end = bytes.size(); end > 0; ) {
        byte[] tail = new byte[(int) Math.min(end, RunOutput.PAGE + Label.SIZE)];
        bytes.read(end - tail.length, tail, 0, tail.length);
        int at = tail.length - Label.SIZE;
        while (at >= 0 && Label.read(tail, at, origin).isEmpty()) {
          at--;
        }
        Label label = at < 0 ? null : Label.read(tail, at, origin).orElseThrow();
        long labelEnd = end - tail.length + at + Label.SIZE;
        if (label == null || label.bytes() > labelEnd || label.bytes() <= 0) {
          throw origin.damaged(end, "no table ends there");
        }
        end = labelEnd - label.bytes();
        order = order == null ? new KeyOrder(label.storeId(), label.hashed(), -1) : order;
        runs.add(
            new Run(label.runId(), label.bytes(), new Span(Key.FIRST, Key.FIRST), 0, 0, 0, 0, 0)
                .at(file, end));
      }
    }
  }

  /** With no manifest any file may have any value, and only its checksum tells. */
  private List<ValueRun> findValues() {
    List<String> names = storage.list();
    return Stream.concat(
            FileNames.logsIn(names).stream()
                .map(
                    number ->
                        new ValueRun(
                            true, number, sizeOf(FileNames.log(number)), 0, Long.MAX_VALUE)),
            FileNames.valuesIn(names).stream()
                .map(
                    number ->
                        new ValueRun(
                            false, number, sizeOf(FileNames.values(number)), 0, Long.MAX_VALUE)))
        .toList();
  }

  private long sizeOf(String name) {
    try (ReadableFile file = storage.open(name)) {
      return file.size();
    }
  }

  void forEach(Storage logs, Visitor visitor) {
    KeyOrder known = order;
    if (known == null) {
      losses.add(
          "The log is lost, if there is one: it cannot be read without the manifest or a table.");
      return;
    }
    for (Run run : runs) {
      String what =
          manifest == null || known.isHashed()
              ? "Part of a table"
              : "Some keys from " + run.span().first() + " to " + run.span().last();
      attempt(() -> readTable(run, known, what, visitor), what);
    }
    if (logs != storage && !logs.list().contains(FileNames.owner(known.seed()))) {
      losses.add(
          "The log is not in "
              + logs.location()
              + ", so any writes that were only there are lost.");
    }
    AtomicLong next = new AtomicLong(flushed + 1);
    SegmentFiles segments = new SegmentFiles(logs, known.seed());
    for (long number :
        segments.present().tailSet(manifest == null ? 0 : manifest.progress().firstLog())) {
      attempt(
          () -> readLog(segments, logs, number, next, visitor), "The rest of a segment of the log");
    }
  }

  private void readTable(Run run, KeyOrder known, String what, Visitor visitor) {
    try (RunReader reader = Formats.plain(known, false).reader(storage, run)) {
      for (int number = 0; number < reader.parts(); number++) {
        int part = number;
        attempt(
            () -> reader.forEachIn(part, entry -> visit(entry, known.userKey(entry), visitor)),
            what);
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
        entry.kind.isAddress() ? () -> fetch(key, entry.address()) : entry::copyValue;
    visitor.visit(key, entry.sequence, entry.expiry(), entry.kind == Kind.DELETE ? null : value);
  }

  private byte @Nullable [] fetch(byte[] key, Address address) {
    String reason = "No file has it.";
    for (ValueFile file : values) {
      if (file.run().firstSequence() <= address.number()
          && address.number() <= file.run().lastSequence()) {
        try {
          return file.read(key, address);
        } catch (CorruptionException e) {
          reason = manifest == null ? reason : Origin.withoutRemedy(e);
        }
      }
    }
    losses.add("The value of the key " + Key.of(key) + " could not be read. " + reason);
    return null;
  }

  private void readLog(
      SegmentFiles segments, Storage logs, long number, AtomicLong next, Visitor visitor) {
    try (ReadableFile file = logs.open(FileNames.log(number))) {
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
                  (kind, bytes, keyAt, keyLength, valueLength) ->
                      visit(
                          kind,
                          Arrays.copyOfRange(bytes, keyAt, keyAt + keyLength),
                          Arrays.copyOfRange(
                              bytes, keyAt + keyLength, keyAt + keyLength + valueLength),
                          next.getAndIncrement(),
                          visitor));
            }
          });
    }
  }

  private void visit(Kind kind, byte[] key, byte[] rest, long sequence, Visitor visitor) {
    if (kind == Kind.DELETE_RANGE) {
      ranges.put(sequence, new RangeDelete(key, rest, sequence));
    } else {
      int size = rest.length - kind.suffix();
      visitor.visit(
          key,
          sequence,
          kind.suffix() > 0 ? Bytes.getLong(rest, size) : Kind.NEVER,
          kind == Kind.DELETE ? null : () -> Arrays.copyOf(rest, size));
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
    losses.add(what + " could not be read. " + Origin.withoutRemedy(cause));
  }

  @Override
  public void close() {
    values.forEach(ValueFile::close);
  }
}
