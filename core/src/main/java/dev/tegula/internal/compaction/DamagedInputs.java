package dev.tegula.internal.compaction;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.CorruptionException;
import dev.tegula.internal.key.Direction;
import dev.tegula.internal.key.EntryCursor;
import dev.tegula.internal.key.MergingCursor;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.internal.table.format.TableReader;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.Quarantine;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.Key;
import dev.tegula.spi.Span;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The inputs of a merge that has met damage. Its cursor skips what cannot be read, and notes the
 * key ranges that are lost. One job owns it.
 */
final class DamagedInputs implements AutoCloseable {
  private final TableFiles files;
  private final List<TableReader> readers = new ArrayList<>();
  private final Map<VersionEdit.Placed, RangeSet<Key>> lost = new LinkedHashMap<>();

  DamagedInputs(TableFiles files) {
    this.files = files;
  }

  EntryCursor open(List<VersionEdit.Placed> inputs) {
    List<EntryCursor> cursors = new ArrayList<>();
    for (VersionEdit.Placed input : inputs) {
      Consumer<Range<Key>> note =
          keys -> lost.computeIfAbsent(input, first -> TreeRangeSet.create()).add(keys);
      try {
        TableReader reader = files.openUnmapped(input.run());
        readers.add(reader);
        cursors.add(reader.skippingDamage(note));
      } catch (CorruptionException e) {
        Span span = input.run().span();
        note.accept(Range.closedOpen(span.first(), span.last().successor()));
      }
    }
    return MergingCursor.of(cursors, Direction.FORWARD);
  }

  /** Returns the inputs that have lost keys, once the cursor has reached its end. */
  List<Quarantine> quarantines() {
    return lost.entrySet().stream()
        .map(
            each ->
                new Quarantine(
                    each.getKey().level(),
                    each.getKey().run(),
                    ImmutableRangeSet.copyOf(each.getValue())))
        .toList();
  }

  @Override
  public void close() {
    Cleanup.runAll(readers.stream().<Runnable>map(reader -> reader::close).toList());
  }
}
