package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.Entry;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.EntryKind;
import dev.tegula.internal.key.KeyOrder;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFactory;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Tree;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Checks a tree against the entries that its tables really hold. */
final class TreeAudit {
  private record Sequences(long oldest, long newest) {
    Sequences and(Sequences other) {
      return new Sequences(Math.min(oldest, other.oldest), Math.max(newest, other.newest));
    }
  }

  private final Map<Run, Map<Key, Sequences>> audited = new HashMap<>();
  private Tree last;

  /** Fails unless each run is as described, and no version is deeper than an older one. */
  void check(Tree tree, Storage storage, FileNames names, KeyOrder order) {
    if (tree == last) {
      return;
    }
    last = tree;
    TableFiles files = new TableFiles(storage, names, TableFactory.plain(order, true));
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
            Sequences higher = above.put(key, range);
            if (higher != null && higher.oldest <= range.newest) {
              throw new AssertionError("A version of " + key + " is deeper than an older one.");
            }
          });
    }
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
        keys.merge(key, new Sequences(entry.sequence, entry.sequence), Sequences::and);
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
