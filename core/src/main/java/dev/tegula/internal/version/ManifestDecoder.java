package dev.tegula.internal.version;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableRangeSet;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.io.Fields;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Decoder;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Shape;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the records of a manifest, in any format version, into a {@link ManifestState}. */
final class ManifestDecoder {
  private final FileLocation origin;
  private final int version;
  private final Map<String, String> options = new TreeMap<>();
  private final Map<Long, Long> fileWriters = new TreeMap<>();
  private final Map<Long, Long> segmentWriters = new TreeMap<>();
  private final Map<Long, VersionEdit.Placed> runs = new LinkedHashMap<>();
  private final Map<Long, BlobFileMetadata> blobs = new HashMap<>();
  private final List<RangeTombstone> ranges = new ArrayList<>();
  private final Map<Long, GarbageCounts.BlobUsage> usage = new HashMap<>();
  private final Map<Long, GarbageCounts.DeadBytes> dead = new HashMap<>();
  private final List<Quarantine> quarantined = new ArrayList<>();
  private @Nullable Long storeId;
  private @Nullable FlushPoint flushPoint;
  private long nextRun;
  private boolean hashed;

  ManifestDecoder(FileLocation origin, int version) {
    this.origin = origin;
    this.version = version;
  }

  void read(Decoder record) {
    if (version > 1) {
      Fields.read(record, origin, "manifest field", this::readField);
    }
    while (record.remaining() > 0) {
      int tag = record.getByte(); // In version 1 a field has no length.
      if (tag > ManifestTags.HASHED || !readField(tag, record)) {
        throw origin.unknown("manifest field " + tag);
      }
    }
  }

  private boolean readField(int tag, Decoder in) {
    switch (tag) {
      case ManifestTags.STORE_ID -> storeId = in.getLong();
      case ManifestTags.OPTION -> options.put(in.getText(), in.getText());
      case ManifestTags.FLUSH_POINT -> flushPoint = new FlushPoint(in.getVarint(), in.getVarint());
      case ManifestTags.NEXT_RUN -> nextRun = Math.max(nextRun, in.getVarint());
      case ManifestTags.REMOVE_RUN ->
          checkArgument(runs.remove(in.getVarint()) != null, "an unknown run is removed");
      case ManifestTags.ADD_RUN -> add(in.getVarint(Tree.MAX_DEPTH - 1), readRun(in));
      case ManifestTags.REMOVE_BLOBS ->
          checkArgument(blobs.remove(in.getVarint()) != null, "unknown values are removed");
      case ManifestTags.ADD_BLOBS -> add(readBlobFile(in));
      case ManifestTags.ADD_RANGE ->
          ranges.add(new RangeTombstone(in.getSized(), in.getSized(), in.getVarint()));
      case ManifestTags.HASHED -> hashed = true;
      case ManifestTags.FILE_WRITER -> fileWriters.put(in.getVarint(), in.getLong());
      case ManifestTags.SEGMENT_WRITER -> segmentWriters.put(in.getVarint(), in.getLong());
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
            version == 1 ? 0 : in.getVarint(Integer.MAX_VALUE)));
  }

  private BlobFileMetadata readBlobFile(Decoder in) {
    return new BlobFileMetadata(
        in.getVarint(1) == 1,
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        in.getVarint(),
        version == 1 ? 0 : in.getVarint(Integer.MAX_VALUE));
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

  /** Returns the outcome of all the records read. */
  ManifestState state() {
    if (storeId == null || flushPoint == null) {
      throw new IllegalArgumentException("the first record is incomplete or fails its checksum");
    }
    if (version == 1) {
      assumeStoredCompression();
    }
    usage.keySet().retainAll(blobs.keySet());
    dead.keySet().retainAll(runs.keySet());
    FileNames names =
        new FileNames(
            ImmutableSortedMap.copyOf(fileWriters), ImmutableSortedMap.copyOf(segmentWriters));
    return new ManifestState(
            storeId,
            hashed,
            options,
            names,
            flushPoint,
            nextRun,
            Tree.of(List.of()),
            List.of(),
            RangeTombstones.EMPTY,
            GarbageCounts.NONE,
            List.of())
        .apply(
            new VersionEdit(
                List.of(),
                List.copyOf(runs.values()),
                List.of(),
                List.copyOf(blobs.values()),
                ranges,
                new GarbageCounts(usage, dead),
                quarantined,
                null));
  }

  /** Version 1 does not record how each table is compressed, but the option is a good guess. */
  private void assumeStoredCompression() {
    for (Compression codec : Compression.values()) {
      if (codec.name().equalsIgnoreCase(options.get(Shape.COMPRESSION.key()))) {
        runs.replaceAll(
            (id, placed) ->
                new VersionEdit.Placed(
                    placed.level(), RunNotes.compressed(placed.run(), codec.code())));
      }
    }
  }
}
