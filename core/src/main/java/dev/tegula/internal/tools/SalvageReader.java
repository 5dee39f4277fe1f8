package dev.tegula.internal.tools;

import static java.util.Objects.requireNonNull;

import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFiles;
import dev.tegula.internal.engine.StoreLocation;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.ReadSettings;
import dev.tegula.internal.key.Batch;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.format.KeyspaceLabel;
import dev.tegula.internal.table.format.TableOutput;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.table.format.TableTrailer;
import dev.tegula.internal.util.Bytes;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.TreeState;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.Key;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads every version of every key that is left in a damaged store, in no order. Without a
 * manifest, the tables are found by their trailers, and their keyspaces by their properties.
 */
final class SalvageReader implements AutoCloseable {
  /** What could not be read, a line each. */
  final Set<String> losses = new LinkedHashSet<>();

  private final Storage storage;
  private final @Nullable ManifestState manifest;
  private final FileNames names;
  private final Map<Integer, SalvagedKeyspace> keyspaces = new TreeMap<>();
  private final Set<Integer> dropped = new HashSet<>();
  private final List<BlobFile> values = new ArrayList<>();
  private @Nullable Long storeId;

  /** Finds the tables and blob files of a locked storage. */
  SalvageReader(Storage storage) {
    this.storage = storage;
    manifest = readManifest();
    names = manifest == null ? FileNames.foundIn(storage.list()) : manifest.names();
    if (manifest != null) {
      storeId = manifest.storeId();
      if (manifest.options().containsKey(StoreLocation.UNFINISHED)) {
        losses.add(
            "The store is a copy that was cut short, so any number of keys never reached it.");
      }
      for (TreeState tree : manifest.trees().values()) {
        keyspace(tree.keyspace()).add(tree);
        keyspace(tree.keyspace()).add(open(tree.blobs()));
      }
    } else {
      names.tablesIn(storage.list()).forEach(file -> attempt(() -> findRuns(file), "A table"));
      forgetDropped();
      if (storeId != null) {
        List<BlobFile> any = open(findValues());
        keyspaces.values().forEach(keyspace -> keyspace.add(any));
      }
    }
  }

  private SalvagedKeyspace keyspace(KeyspaceDefinition definition) {
    return keyspaces.computeIfAbsent(
        definition.id(),
        id ->
            new SalvagedKeyspace(
                definition,
                storage,
                names,
                requireNonNull(storeId),
                manifest != null,
                losses::add));
  }

  /** Of two keyspaces with one name, the older was dropped before its files could be deleted. */
  private void forgetDropped() {
    Map<String, Integer> newest = new HashMap<>();
    keyspaces.forEach((id, keyspace) -> newest.put(keyspace.definition.name(), id));
    keyspaces.keySet().stream().filter(id -> !newest.containsValue(id)).forEach(dropped::add);
    keyspaces.keySet().removeAll(dropped);
  }

  private List<BlobFile> open(List<BlobFileMetadata> files) {
    BlobFiles opener =
        new BlobFiles(
            storage,
            new WalFiles(storage, requireNonNull(storeId), names),
            ReadSettings.plain(false));
    List<BlobFile> opened = files.stream().map(opener::file).toList();
    values.addAll(opened);
    return opened;
  }

  private @Nullable ManifestState readManifest() {
    try {
      return Manifest.read(storage);
    } catch (CorruptionException e) {
      lose(
          "The manifest, which holds the options, recent range deletes, and the log's location and starting point,",
          e);
      return null;
    }
  }

  Map<String, String> options() {
    return manifest == null ? Map.of() : manifest.options();
  }

  /** Returns the keyspaces that are known so far. Without a manifest, the log may show more. */
  Collection<SalvagedKeyspace> keyspaces() {
    return keyspaces.values();
  }

  /**
   * If the manifest is lost, assigns the unknown merger to each keyspace that has operands but no
   * table naming its merger. It also warns of operands in tables, since a later table may hold the
   * same operands already folded.
   */
  void findMergers(Storage logs) {
    if (manifest == null) {
      forEach(
          logs,
          any -> true,
          (keyspace, key, sequence, expiry, isOperand, value) -> {
            if (isOperand && sequence <= keyspace.flushed) {
              losses.add(
                  "Without the manifest, replaced tables of the keyspace '%s' cannot be told from current ones, so a merge operand may be applied twice."
                      .formatted(keyspace.definition.name()));
            }
            if (isOperand && keyspace.merger.equals(MergeOperator.NONE.name)) {
              keyspace.merger = MergeOperator.UNKNOWN;
              losses.add(
                  "The name of the merger of the keyspace '%s' is lost. Its operands are saved, and can be read once the option merger is set."
                      .formatted(keyspace.definition.name()));
            }
          });
    }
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
          throw origin.damaged(end, "no table trailer was found there");
        }
        end = trailerEnd - trailer.bytes();
        storeId = storeId == null ? trailer.storeId() : storeId;
        Run run =
            new Run(trailer.runId(), trailer.bytes(), new Span(Key.FIRST, Key.FIRST), 0, 0, 0, 0, 0)
                .at(file, end);
        attempt(() -> place(run, trailer.hashed()), "A table");
      }
    }
  }

  private void place(Run run, boolean hashed) {
    TableFactory factory =
        TableFactory.plain(new KeyOrder(requireNonNull(storeId), hashed, -1), false);
    try (TableReader table = factory.reader(storage, names, run)) {
      KeyspaceLabel label = table.properties().keyspace();
      keyspace(new KeyspaceDefinition(label.id(), label.name(), hashed, Map.of())).add(run, label);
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
      return new BlobFileMetadata(logged, number, file.size(), 0, Long.MAX_VALUE, 0, 0);
    }
  }

  /** Visits the versions in the keyspaces that are wanted. */
  void forEach(Storage logs, Predicate<SalvagedKeyspace> wanted, SalvagedKeyspace.Visitor visitor) {
    Long id = storeId;
    if (id == null) {
      losses.add(
          "The log is lost, if there is one: it cannot be read without the manifest or a table.");
      return;
    }
    keyspaces.values().stream()
        .filter(wanted)
        .forEach(keyspace -> keyspace.forEachInTables(visitor));
    if (logs != storage && !logs.list().contains(FileNames.owner(id))) {
      losses.add(
          "The log is not in %s, so any writes that were only there are lost."
              .formatted(logs.location()));
    }

    long flushed =
        manifest != null
            ? manifest.flushPoint().sequence()
            : keyspaces.values().stream()
                .mapToLong(keyspace -> keyspace.flushed)
                .reduce(0, Math::max);
    LogReader reader = new LogReader(flushed, wanted, visitor);
    WalFiles segments =
        new WalFiles(logs, id, manifest == null ? FileNames.foundIn(logs.list()) : names);
    for (long number :
        segments.present().tailSet(manifest == null ? 0 : manifest.flushPoint().firstSegment())) {
      attempt(() -> reader.read(segments, number), "The rest of a segment of the log");
    }
  }

  /** Visits the writes of the WAL's segments, which must come in order. */
  private final class LogReader implements Batch.Visitor {
    private final Predicate<SalvagedKeyspace> wanted;
    private final SalvagedKeyspace.Visitor visitor;
    private final long flushed;
    private long next = 1;
    private int keyspace;

    LogReader(long flushed, Predicate<SalvagedKeyspace> wanted, SalvagedKeyspace.Visitor visitor) {
      this.flushed = flushed;
      this.wanted = wanted;
      this.visitor = visitor;
    }

    void read(WalFiles segments, long number) {
      try (ReadableFile file = segments.open(number)) {
        segments.forEachFrame(
            number,
            file,
            file.size(),
            (first, end, writes) -> {
              long expected = Math.max(next, flushed + 1);
              if (first > expected
                  && (manifest != null || keyspaces.values().stream().allMatch(wanted))) {
                losses.add(
                    "Writes " + expected + " to " + (first - 1) + " are missing from the log.");
              }
              if (first >= next) {
                next = first;
                keyspace = KeyspaceDefinition.DEFAULT_ID;
                Batch.forEach(writes, this);
              }
            });
      }
    }

    @Override
    public void keyspace(int id) {
      keyspace = id;
    }

    @Override
    public void visit(EntryKind kind, byte[] bytes, int keyAt, int keyLength, int valueLength) {
      long sequence = next++;
      SalvagedKeyspace target =
          manifest == null && !dropped.contains(keyspace)
              ? unnamed(keyspace)
              : keyspaces.get(keyspace);
      // Without a manifest, a flush may have written the tables of some keyspaces and not of
      // others.
      if (target == null
          || !wanted.test(target)
          || sequence <= (manifest == null ? target.flushed : flushed)) {
        return;
      }
      int valueAt = keyAt + keyLength;
      int valueEnd = valueAt + valueLength - kind.suffix();
      byte[] key = Arrays.copyOfRange(bytes, keyAt, valueAt);
      byte[] value = Arrays.copyOfRange(bytes, valueAt, valueEnd);
      if (kind == EntryKind.DELETE_RANGE) {
        target.add(new RangeTombstone(key, value, sequence));
      } else {
        long expiry = kind.suffix() > 0 ? Bytes.getLong(bytes, valueEnd) : EntryKind.NEVER;
        visitor.visit(
            target,
            key,
            sequence,
            expiry,
            kind.isOperand(),
            kind == EntryKind.DELETE ? null : () -> value);
      }
    }
  }

  /** The WAL records only keyspace ids, so a keyspace that has no table is named after its id. */
  private SalvagedKeyspace unnamed(int id) {
    return keyspace(
        new KeyspaceDefinition(
            id, id == KeyspaceDefinition.DEFAULT_ID ? "" : "keyspace-" + id, false, Map.of()));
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
