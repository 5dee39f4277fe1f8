package dev.tegula.internal.version;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Decoder;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers the manifest fields that concern the files of one keyspace into a {@link TreeState}. */
final class TreeDecoder {
  private final int version;
  private final Map<Long, VersionEdit.Placed> runs = new LinkedHashMap<>();
  private final Map<Long, BlobFileMetadata> blobs = new HashMap<>();
  private final List<RangeTombstone> ranges = new ArrayList<>();
  private final Map<Long, GarbageCounts.BlobUsage> usage = new HashMap<>();
  private final Map<Long, GarbageCounts.DeadBytes> dead = new HashMap<>();
  private final List<Quarantine> quarantined = new ArrayList<>();

  /** Above the id of every file that has been added, even if it was removed again. */
  long nextRun;

  TreeDecoder(int version) {
    this.version = version;
  }

  /** Reads a field, and returns false if its tag is unknown. */
  boolean readField(int tag, Decoder in) {
    switch (tag) {
      case ManifestTags.REMOVE_RUN ->
          checkArgument(runs.remove(in.getVarint()) != null, "an unknown run is removed");
      case ManifestTags.ADD_RUN -> add(in.getVarint(Tree.MAX_DEPTH - 1), readRun(in));
      case ManifestTags.REMOVE_BLOBS ->
          checkArgument(blobs.remove(in.getVarint()) != null, "unknown values are removed");
      case ManifestTags.ADD_BLOBS -> add(readBlobFile(in));
      case ManifestTags.ADD_RANGE ->
          ranges.add(new RangeTombstone(in.getSized(), in.getSized(), in.getVarint()));
      case ManifestTags.BLOB_USAGE ->
          usage.put(
              in.getVarint(), new GarbageCounts.BlobUsage(in.getLong(), in.getVarint(1) == 1));
      case ManifestTags.DEAD_BYTES ->
          dead.put(in.getVarint(), new GarbageCounts.DeadBytes(in.getVarint(), in.getVarint()));
      case ManifestTags.QUARANTINE -> quarantined.add(readQuarantine(in));
      default -> {
        return false;
      }
    }
    return true;
  }

  private Run readRun(Decoder in) {
    return new Run(
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        new Span(Key.of(in.getSized()), Key.of(in.getSized())),
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        new RunNotes(
            in.getVarint(),
            in.getVarint(1) == 1,
            in.getVarint(),
            in.getVarint(),
            in.getVarint(Integer.MAX_VALUE) - 1,
            in.getVarint(Integer.MAX_VALUE),
            version == 1 ? 0 : in.getVarint(Integer.MAX_VALUE),
            version == 1 ? 0 : in.getVarint(),
            version == 1 ? 0 : in.getVarint(),
            version == 1 ? 0 : in.getVarint()));
  }

  private BlobFileMetadata readBlobFile(Decoder in) {
    return new BlobFileMetadata(
        in.getVarint(1) == 1,
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        version == 1 ? 0 : in.getVarint(Integer.MAX_VALUE),
        version == 1 ? 0 : in.getVarint());
  }

  private Quarantine readQuarantine(Decoder in) {
    RangeSet<Key> lost = TreeRangeSet.create();
    for (long count = in.getVarint(); count > 0; count--) {
      lost.add(Range.closedOpen(Key.of(in.getSized()), Key.of(in.getSized())));
    }
    return new Quarantine(
        in.getVarint(Tree.MAX_DEPTH - 1), readRun(in), ImmutableRangeSet.copyOf(lost));
  }

  private void add(int level, Run run) {
    checkArgument(
        runs.put(run.id(), new VersionEdit.Placed(level, run)) == null, "a run is added twice");
    nextRun = Math.max(nextRun, Math.max(run.id(), run.summary()) + 1);
  }

  private void add(BlobFileMetadata file) {
    checkArgument(blobs.put(file.firstSequence(), file) == null, "values are added twice");
    usage.remove(file.firstSequence()); // It may be that of the file which this one replaces.
    nextRun = file.logged() ? nextRun : Math.max(nextRun, file.number() + 1);
  }

  /** Sets the codec of every table, since format version 1 does not record it. */
  void assume(Compression codec) {
    runs.replaceAll(
        (id, placed) ->
            new VersionEdit.Placed(
                placed.level(), RunNotes.compressed(placed.run(), codec.code())));
  }

  TreeState state(KeyspaceDefinition keyspace) {
    usage.keySet().retainAll(blobs.keySet());
    dead.keySet().retainAll(runs.keySet());
    return TreeState.empty(keyspace)
        .apply(
            new VersionEdit(
                List.of(),
                List.copyOf(runs.values()),
                List.of(),
                List.copyOf(blobs.values()),
                ranges,
                new GarbageCounts(usage, dead),
                quarantined));
  }
}
