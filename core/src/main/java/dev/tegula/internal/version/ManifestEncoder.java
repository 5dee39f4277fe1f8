package dev.tegula.internal.version;

import com.google.common.collect.Maps;
import com.google.common.collect.Range;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.io.Fields;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import java.util.List;
import java.util.TreeMap;

/**
 * Writes the payload of a manifest record, as {@link Fields}. The first record holds the whole
 * {@link ManifestState}, and each later one a {@link ManifestEdit}.
 */
final class ManifestEncoder {
  private final Encoder record = new Encoder();
  private final Fields fields = new Fields(record);

  private ManifestEncoder() {}

  static Encoder encode(ManifestState state) {
    return new ManifestEncoder().put(state);
  }

  static Encoder encode(ManifestEdit edit) {
    return new ManifestEncoder().put(edit);
  }

  private Encoder put(ManifestState state) {
    fields.put(ManifestTags.STORE_ID, out -> out.putLong(state.storeId()));
    if (state.defaultTree().hashed()) {
      putNumbers(ManifestTags.HASHED);
    }
    putNumbers(ManifestTags.NEXT_RUN, state.nextRun());
    putNumbers(ManifestTags.NEXT_KEYSPACE, state.nextKeyspace());
    new TreeMap<>(state.options()).forEach(this::putOption);
    state
        .names()
        .fileWriters()
        .forEach((first, id) -> putWriter(ManifestTags.FILE_WRITER, first, id));
    state
        .names()
        .segmentWriters()
        .forEach((first, id) -> putWriter(ManifestTags.SEGMENT_WRITER, first, id));
    List<KeyspaceDefinition> named =
        state.trees().tailMap(KeyspaceDefinition.DEFAULT_ID + 1).values().stream()
            .map(TreeState::keyspace)
            .toList();
    return put(
        new ManifestEdit(
            named,
            List.of(),
            Maps.transformValues(state.trees(), TreeState::asEdit),
            state.flushPoint(),
            state.history()));
  }

  private Encoder put(ManifestEdit edit) {
    FlushPoint flushed = edit.flushPoint();
    if (flushed != null) {
      putNumbers(ManifestTags.FLUSH_POINT, flushed.sequence(), flushed.firstSegment());
    }
    LogHistory history = edit.history();
    if (history != null) {
      fields.put(ManifestTags.LOG_HISTORY, out -> write(out, history));
    }
    edit.defined()
        .forEach(keyspace -> fields.put(ManifestTags.DEFINE_KEYSPACE, out -> write(out, keyspace)));
    edit.dropped().forEach(id -> putNumbers(ManifestTags.DROP_KEYSPACE, id));
    edit.trees().forEach(this::putTree);
    return record;
  }

  private void putTree(int keyspace, VersionEdit edit) {
    if (keyspace != KeyspaceDefinition.DEFAULT_ID) {
      putNumbers(ManifestTags.IN_KEYSPACE, keyspace);
    }
    edit.removed().stream()
        .mapToLong(Run::id)
        .sorted()
        .forEach(id -> putNumbers(ManifestTags.REMOVE_RUN, id));
    edit.added().forEach(this::putRun);
    edit.addedRanges().forEach(this::putRange);
    edit.removedBlobs()
        .forEach(file -> putNumbers(ManifestTags.REMOVE_BLOBS, file.firstSequence()));
    for (BlobFileMetadata file : edit.addedBlobs()) {
      putNumbers(
          ManifestTags.ADD_BLOBS,
          file.logged() ? 1 : 0,
          file.number(),
          file.bytes(),
          file.firstSequence(),
          file.lastSequence(),
          file.smallestValue(),
          file.savedBytes());
    }
    edit.quarantined().forEach(this::putQuarantine);
    new TreeMap<>(edit.garbage().blobs()).forEach(this::putUsage);
    new TreeMap<>(edit.garbage().tables())
        .forEach(
            (run, dead) ->
                fields.putOptional(
                    ManifestTags.DEAD_BYTES,
                    out -> write(out, run, dead.bytes(), dead.sequence())));
  }

  private void putUsage(long file, GarbageCounts.BlobUsage usage) {
    fields.putOptional(
        ManifestTags.BLOB_USAGE,
        out -> {
          out.putVarint(file);
          out.putLong(usage.live());
          out.putVarint(usage.complete() ? 1 : 0);
        });
  }

  private void putQuarantine(Quarantine quarantine) {
    fields.put(
        ManifestTags.QUARANTINE,
        out -> {
          out.putVarint(quarantine.lost().asRanges().size());
          for (Range<Key> keys : quarantine.lost().asRanges()) {
            out.putSized(keys.lowerEndpoint().toByteArray());
            out.putSized(keys.upperEndpoint().toByteArray());
          }
          out.putVarint(quarantine.level());
          write(out, quarantine.run());
        });
  }

  private void putNumbers(int tag, long... numbers) {
    fields.put(tag, out -> write(out, numbers));
  }

  private void putOption(String key, String value) {
    fields.put(
        ManifestTags.OPTION,
        out -> {
          out.putText(key);
          out.putText(value);
        });
  }

  private void putWriter(int tag, long firstNumber, long id) {
    fields.put(
        tag,
        out -> {
          out.putVarint(firstNumber);
          out.putLong(id);
        });
  }

  private void putRun(VersionEdit.Placed placed) {
    fields.put(
        ManifestTags.ADD_RUN,
        out -> {
          out.putVarint(placed.level());
          write(out, placed.run());
        });
  }

  private void putRange(RangeTombstone range) {
    fields.put(
        ManifestTags.ADD_RANGE,
        out -> {
          out.putSized(range.from);
          out.putSized(range.to);
          out.putVarint(range.sequence);
        });
  }

  private static void write(Encoder out, KeyspaceDefinition keyspace) {
    out.putVarint(keyspace.id());
    out.putText(keyspace.name());
    write(out, keyspace.hashed() ? 1 : 0, keyspace.options().size());
    new TreeMap<>(keyspace.options())
        .forEach(
            (key, value) -> {
              out.putText(key);
              out.putText(value);
            });
  }

  private static void write(Encoder out, LogHistory history) {
    write(
        out,
        ManifestTags.STATUSES.indexOf(history.status()),
        history.start().sequence(),
        history.start().position());
    out.putVarint(history.segments().size());
    for (LogHistory.Segment segment : history.segments()) {
      write(out, segment.number(), segment.lastSequence(), segment.length(), segment.padding());
    }
    out.putVarint(history.events().size());
    for (LogHistory.Event event : history.events()) {
      write(
          out, ManifestTags.EVENT_KINDS.indexOf(event.kind()), event.sequence(), event.position());
      write(out, event.keyspace());
    }
  }

  private static void write(Encoder out, Run run) {
    RunNotes notes = RunNotes.of(run);
    write(out, run.id(), run.file(), run.offset(), run.bytes());
    out.putSized(run.span().first().toByteArray());
    out.putSized(run.span().last().toByteArray());
    write(
        out,
        run.keys(),
        run.entries(),
        run.tombstones(),
        run.oldestSequence(),
        run.newestSequence());
    write(out, notes.summary(), notes.growing() ? 1 : 0, notes.swept(), notes.firstExpiry());
    write(out, notes.largestInline() + 1, notes.smallestSeparated(), notes.compression());
    write(out, notes.operands(), notes.filtered(), notes.obsoletedBytes());
  }

  private static void write(Encoder out, long... numbers) {
    for (long number : numbers) {
      out.putVarint(number);
    }
  }
}
