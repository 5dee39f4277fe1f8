package dev.tegula.internal.tools;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import dev.tegula.CorruptionException;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.MergeOperator;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.format.KeyspaceLabel;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.Quarantine;
import dev.tegula.internal.version.TreeState;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What is left of one keyspace in a damaged store. Each block is read on its own. */
final class SalvagedKeyspace {
  private static final RangeSet<Key> ALL_KEYS = ImmutableRangeSet.of(Range.all());

  /** Receives a version. A deletion has no value, and a value that is lost reads as null. */
  interface Visitor {
    void visit(
        SalvagedKeyspace keyspace,
        byte[] key,
        long sequence,
        long expiry,
        boolean isOperand,
        @Nullable Supplier<byte @Nullable []> value);
  }

  final KeyspaceDefinition definition;

  /** The newest write that has been found in its tables. */
  long flushed;

  /** The merger that its newest table names, which counts only without a manifest. */
  String merger = MergeOperator.NONE.name;

  private long newestRun;

  private final Storage storage;
  private final FileNames names;
  private final KeyOrder order;
  private final boolean hasManifest;
  private final Consumer<String> losses;

  /** The tables, each with the tree keys that it stands for. */
  private final Map<Run, RangeSet<Key>> runs = new LinkedHashMap<>();

  private final List<BlobFile> blobs = new ArrayList<>();
  private final Map<Long, RangeTombstone> ranges = new HashMap<>();

  SalvagedKeyspace(
      KeyspaceDefinition definition,
      Storage storage,
      FileNames names,
      long storeId,
      boolean hasManifest,
      Consumer<String> losses) {
    this.definition = definition;
    this.storage = storage;
    this.names = names;
    this.order = new KeyOrder(storeId, definition.hashed(), -1);
    this.hasManifest = hasManifest;
    this.losses =
        loss ->
            losses.accept(
                definition.name().isEmpty()
                    ? loss
                    : "In the keyspace '" + definition.name() + "': " + loss);
  }

  void add(TreeState state) {
    state.runs().forEach(placed -> add(placed.run()));
    state.quarantined().forEach(damaged -> runs.put(damaged.run(), damaged.lost()));
    state.ranges().list().forEach(this::add);
  }

  void add(Run run) {
    runs.put(run, ALL_KEYS);
  }

  void add(Run run, KeyspaceLabel label) {
    add(run);
    if (run.id() > newestRun) {
      newestRun = run.id();
      merger = label.merger();
    }
  }

  void add(RangeTombstone range) {
    ranges.put(range.sequence, range);
  }

  /** Adds files that may hold its values. They stay the caller's. */
  void add(List<BlobFile> files) {
    blobs.addAll(files);
  }

  Map<String, String> options() {
    return hasManifest ? definition.options() : Map.of(OptionKeys.MERGER.key(), merger);
  }

  /** Returns the range tombstones, which are all known once the log has been read. */
  RangeTombstones ranges() {
    return RangeTombstones.EMPTY.with(List.copyOf(ranges.values()));
  }

  void forEachInTables(Visitor visitor) {
    runs.forEach(
        (run, wanted) -> {
          try {
            readTable(run, wanted, visitor);
          } catch (CorruptionException e) {
            lose("A table", Range.closedOpen(run.span().first(), run.span().last().successor()), e);
          }
        });
  }

  private void readTable(Run run, RangeSet<Key> wanted, Visitor visitor) {
    Consumer<Entry> reader =
        entry -> {
          if (wanted.contains(Key.of(entry.copyKey()))) {
            visit(entry, order.userKey(entry), visitor);
          }
        };
    try (TableReader table = TableFactory.plain(order, false).reader(storage, names, run)) {
      for (int part = 0; part < table.parts(); part++) {
        try {
          table.forEachIn(part, reader);
        } catch (CorruptionException e) {
          // Without the manifest a table's span is unknown, and so are the keys of its parts.
          Range<Key> keys = hasManifest ? table.keysOf(part) : Range.all();
          if (wanted.intersects(keys)) {
            lose("A block", keys, e);
          }
        }
      }
    }
  }

  private void lose(String part, Range<Key> keys, CorruptionException cause) {
    String what =
        hasManifest ? part + ", with " + Quarantine.describe(keys, order.isHashed()) + "," : part;
    losses.accept(what + " could not be read. " + FileLocation.withoutRemedy(cause));
  }

  private void visit(Entry entry, byte[] key, Visitor visitor) {
    if (entry.sequence == 0) {
      losses.accept(
          "The position of a bulk load among the other writes was lost with the manifest, so its keys count as the oldest.");
      entry.sequence = 1;
    }
    flushed = Math.max(flushed, entry.sequence);
    Supplier<byte @Nullable []> value =
        entry.kind.isBlob() ? () -> fetch(key, entry.handle()) : entry::copyValue;
    visitor.visit(
        this,
        key,
        entry.sequence,
        entry.expiry(),
        entry.kind.isOperand(),
        entry.kind == EntryKind.DELETE ? null : value);
  }

  private byte @Nullable [] fetch(byte[] key, BlobHandle handle) {
    String reason = "It is in no value file or log segment.";
    for (BlobFile file : blobs) {
      if (file.metadata().firstSequence() <= handle.number()
          && handle.number() <= file.metadata().lastSequence()) {
        try {
          return file.read(key, handle);
        } catch (CorruptionException e) {
          reason = !hasManifest ? reason : FileLocation.withoutRemedy(e);
        }
      }
    }
    losses.accept("The value of the key " + Key.of(key) + " could not be read. " + reason);
    return null;
  }
}
