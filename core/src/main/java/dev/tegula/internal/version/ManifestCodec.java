package dev.tegula.internal.version;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.util.Decoder;
import dev.tegula.internal.util.Encoder;
import dev.tegula.spi.Key;
import dev.tegula.spi.Run;
import dev.tegula.spi.Span;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The payload of a manifest record: fields, each a tag and then varints and sized bytes. The first
 * record holds the whole {@link ManifestState}, and each later one a {@link VersionEdit}.
 */
final class ManifestCodec {
  private static final int STORE_ID = 1;
  private static final int OPTION = 2;
  private static final int PROGRESS = 3;
  private static final int NEXT_RUN = 4;
  private static final int REMOVE = 5;
  private static final int ADD = 6;
  private static final int REMOVE_VALUES = 7;
  private static final int ADD_VALUES = 8;
  private static final int ADD_RANGE = 9;
  private static final int HASHED = 10;

  private final FileLocation origin;
  private final Map<String, String> options = new TreeMap<>();
  private final Map<Long, VersionEdit.Placed> runs = new LinkedHashMap<>();
  private final Map<Long, BlobFileMetadata> values = new HashMap<>();
  private final List<RangeTombstone> ranges = new ArrayList<>();
  private @Nullable Long storeId;
  private @Nullable FlushPoint flushPoint;
  private long nextRun;
  private boolean hashed;

  /** Starts gathering the records of a manifest. */
  ManifestCodec(FileLocation origin) {
    this.origin = origin;
  }

  static Encoder encode(ManifestState state) {
    List<RangeTombstone> ranges = state.ranges().list();
    Encoder out =
        encode(
            new VersionEdit(
                List.of(), state.runs(), List.of(), state.blobs(), ranges, state.flushPoint()));
    out.putByte(STORE_ID);
    out.putLong(state.storeId());
    if (state.hashed()) {
      out.putByte(HASHED);
    }
    out.putByte(NEXT_RUN);
    out.putVarint(state.nextRun());
    new TreeMap<>(state.options())
        .forEach(
            (key, value) -> {
              out.putByte(OPTION);
              out.putText(key);
              out.putText(value);
            });
    return out;
  }

  static Encoder encode(VersionEdit edit) {
    Encoder out = new Encoder();
    if (edit.flushPoint() != null) {
      out.putByte(PROGRESS);
      out.putVarint(edit.flushPoint().sequence());
      out.putVarint(edit.flushPoint().firstSegment());
    }
    for (long id : edit.removed().stream().mapToLong(Run::id).sorted().toArray()) {
      out.putByte(REMOVE);
      out.putVarint(id);
    }
    for (VersionEdit.Placed placed : edit.added()) {
      out.putByte(ADD);
      out.putVarint(placed.level());
      write(placed.run(), out);
    }
    for (RangeTombstone range : edit.addedRanges()) {
      out.putByte(ADD_RANGE);
      out.putSized(range.from);
      out.putSized(range.to);
      out.putVarint(range.sequence);
    }
    for (BlobFileMetadata run : edit.removedBlobs()) {
      out.putByte(REMOVE_VALUES);
      out.putVarint(run.firstSequence());
    }
    for (BlobFileMetadata run : edit.addedBlobs()) {
      out.putByte(ADD_VALUES);
      out.putVarint(run.logged() ? 1 : 0);
      out.putVarint(run.number());
      out.putVarint(run.bytes());
      out.putVarint(run.firstSequence());
      out.putVarint(run.lastSequence());
    }
    return out;
  }

  void read(Decoder in) {
    while (in.remaining() > 0) {
      int tag = in.getByte();
      switch (tag) {
        case STORE_ID -> storeId = in.getLong();
        case OPTION -> options.put(in.getText(), in.getText());
        case PROGRESS -> flushPoint = new FlushPoint(in.getVarint(), in.getVarint());
        case NEXT_RUN -> nextRun = Math.max(nextRun, in.getVarint());
        case REMOVE ->
            checkArgument(runs.remove(in.getVarint()) != null, "an unknown run is removed");
        case ADD -> add(in.getVarint(Tree.MAX_DEPTH - 1), readRun(in));
        case ADD_RANGE ->
            ranges.add(new RangeTombstone(in.getSized(), in.getSized(), in.getVarint()));
        case HASHED -> hashed = true;
        case REMOVE_VALUES ->
            checkArgument(values.remove(in.getVarint()) != null, "unknown values are removed");
        case ADD_VALUES ->
            add(
                in.getVarint(1) == 1,
                in.getVarint(),
                in.getVarint(),
                in.getVarint(),
                in.getVarint());
        default -> throw origin.unknown("manifest field " + tag);
      }
    }
  }

  private static void write(Run run, Encoder out) {
    LongStream.of(run.id(), run.file(), run.offset(), run.bytes()).forEach(out::putVarint);
    out.putSized(run.span().first().toByteArray());
    out.putSized(run.span().last().toByteArray());
    LongStream.of(
            run.keys(), run.entries(), run.tombstones(), run.oldestSequence(), run.newestSequence())
        .forEach(out::putVarint);
    RunNotes notes = RunNotes.of(run);
    LongStream.of(notes.summary(), notes.growing() ? 1 : 0, notes.swept()).forEach(out::putVarint);
    LongStream.of(notes.firstExpiry(), notes.largestInline() + 1, notes.smallestSeparated())
        .forEach(out::putVarint);
  }

  private static Run readRun(Decoder in) {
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
            in.getVarint(Integer.MAX_VALUE)));
  }

  private void add(int level, Run run) {
    checkArgument(
        runs.put(run.id(), new VersionEdit.Placed(level, run)) == null, "a run is added twice");
    nextRun = Math.max(nextRun, Math.max(run.id(), run.summary()) + 1);
  }

  private void add(boolean logged, long number, long bytes, long first, long last) {
    BlobFileMetadata run = new BlobFileMetadata(logged, number, bytes, first, last);
    checkArgument(values.put(run.firstSequence(), run) == null, "values are added twice");
    nextRun = run.logged() ? nextRun : Math.max(nextRun, run.number() + 1);
  }

  /** Returns the outcome of all the records read. */
  ManifestState state() {
    if (storeId == null || flushPoint == null) {
      throw new IllegalArgumentException("the first record is incomplete or fails its checksum");
    }
    List<VersionEdit.Placed> tables = List.copyOf(runs.values());
    List<BlobFileMetadata> blobs = List.copyOf(values.values());
    Tree empty = Tree.of(List.of());
    return new ManifestState(
            storeId, hashed, options, flushPoint, nextRun, empty, List.of(), RangeTombstones.EMPTY)
        .apply(new VersionEdit(List.of(), tables, List.of(), blobs, ranges, null));
  }
}
