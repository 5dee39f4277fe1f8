package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Stores;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.TreeState;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Checks a tree against the entries that its tables really hold. */
final class TreeAudit {
  private record Blob(long sequence, long expiry, BlobHandle handle) {}

  /** The versions of a key. {@code base} is the newest that is no operand. */
  private record Sequences(long oldest, long newest, long base, List<Blob> blobs) {
    Sequences and(Sequences other) {
      return new Sequences(
          Math.min(oldest, other.oldest),
          Math.max(newest, other.newest),
          Math.max(base, other.base),
          Stream.concat(blobs.stream(), other.blobs.stream()).toList());
    }
  }

  private final Map<Run, Map<Key, Sequences>> audited = new HashMap<>();
  private ManifestState last;

  /** Fails unless each run is as described, and no version is deeper than an older one. */
  @SuppressWarnings("ReferenceEquality")
  void check(ManifestState state, Storage storage) {
    for (TreeState tree : state.trees().values()) {
      if (last == null || last.trees().get(tree.keyspace().id()) != tree) {
        KeyOrder order = Stores.order(state, tree.hashed());
        Map<String, String> options =
            tree.keyspace().name().isEmpty() ? state.options() : tree.keyspace().options();
        check(
            tree,
            !options.getOrDefault("merger", "none").equals("none"),
            new TableFiles(storage, state.names(), TableFactory.plain(order, true)),
            order);
      }
    }
    last = state;
  }

  private void check(TreeState state, boolean merges, TableFiles files, KeyOrder order) {
    Tree tree = state.tree();
    Map<Key, Sequences> all = new HashMap<>();
    Map<Key, Sequences> above = new HashMap<>();
    for (int level = 0; level < tree.depth(); level++) {
      Map<Key, Sequences> here = new HashMap<>();
      for (Run run : tree.level(level).runs()) {
        audited
            .computeIfAbsent(run, fresh -> read(fresh, files))
            .forEach((key, range) -> here.merge(key, range, Sequences::and));
      }
      here.forEach(
          (key, range) -> {
            all.merge(key, range, Sequences::and);
            Sequences higher = above.put(key, range);
            if (higher != null && higher.oldest <= range.newest) {
              throw new AssertionError("A version of " + key + " is deeper than an older one.");
            }
          });
    }
    checkGarbageCounts(state, merges, all, order);
  }

  /** Bytes may be counted as dead twice. But any that were missed would never be collected. */
  private static void checkGarbageCounts(
      TreeState state, boolean merges, Map<Key, Sequences> keys, KeyOrder order) {
    NavigableMap<Long, Long> sizes = new TreeMap<>();
    keys.forEach(
        (key, versions) -> {
          byte[] bytes = key.toByteArray();
          for (Blob blob : versions.blobs) {
            if (blob.sequence == versions.base
                || (merges && isCountedWhenMerged(blob, bytes, state, order))) {
              sizes.put(
                  blob.handle.number(),
                  BlobRecord.size(bytes.length - order.prefix(), blob.handle.length()));
            }
          }
        });
    for (BlobFileMetadata file : state.blobs()) {
      long live =
          sizes.subMap(file.firstSequence(), true, file.lastSequence(), true).values().stream()
              .mapToLong(size -> size)
              .sum();
      GarbageCounts.BlobUsage usage = state.garbage().usageOf(file);
      if (usage.complete() && usage.live() > live) {
        throw new AssertionError(file + " has " + live + " live bytes, but is counted as " + usage);
      }
    }
  }

  /** Operands that land on an expired or range-deleted blob become a put without counting it. */
  private static boolean isCountedWhenMerged(
      Blob blob, byte[] key, TreeState state, KeyOrder order) {
    return blob.expiry != EntryKind.NEVER
        || state.ranges().hiding(key, order.prefix(), key.length, blob.sequence, Long.MAX_VALUE)
            != null;
  }

  private static Map<Key, Sequences> read(Run run, TableFiles files) {
    NavigableMap<Key, Sequences> keys = new TreeMap<>();
    long entries = 0;
    long tombstones = 0;
    try (Table table = files.table(run)) {
      EntryCursor cursor = table.cursor(Direction.FORWARD);
      for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next(), entries++) {
        Key key = Key.of(entry.copyKey());
        Map.Entry<Key, Sequences> before = keys.ceilingEntry(key);
        if (before != null
            && (!before.getKey().equals(key) || before.getValue().oldest <= entry.sequence)) {
          throw new AssertionError("Run " + run.id() + " is out of order at " + key + ".");
        }
        keys.merge(
            key,
            new Sequences(
                entry.sequence,
                entry.sequence,
                entry.kind.isOperand() ? 0 : entry.sequence,
                entry.kind.isBlob()
                    ? List.of(new Blob(entry.sequence, entry.expiry(), entry.handle()))
                    : List.of()),
            Sequences::and);
        if (entry.expiry() < RunNotes.of(run).firstExpiry()) {
          throw new AssertionError("Run " + run.id() + " expires sooner than it says.");
        }
        tombstones += entry.kind == EntryKind.DELETE ? 1 : 0;
      }
    }
    Sequences all = keys.values().stream().reduce(Sequences::and).orElseThrow();
    Span span = new Span(keys.firstKey(), keys.lastKey());
    assertThat(run)
        .as("a run's metadata, against what its table holds")
        .isEqualTo(
            new Run(
                run.id(),
                run.file(),
                run.offset(),
                run.bytes(),
                span,
                keys.size(),
                entries,
                tombstones,
                all.oldest,
                all.newest,
                run.notes()));
    return keys;
  }
}
