package dev.tegula.internal.version;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSortedMap;
import dev.tegula.internal.io.Fields;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.table.format.Compression;
import dev.tegula.internal.util.Decoder;
import dev.tegula.spi.Shape;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Gathers the records of a manifest, in any format version, into a {@link ManifestState}. */
final class ManifestDecoder {
  private final FileLocation origin;
  private final int version;
  private final Map<String, String> options = new TreeMap<>();
  private final Map<Long, Long> fileWriters = new TreeMap<>();
  private final Map<Long, Long> segmentWriters = new TreeMap<>();
  private final Map<Integer, KeyspaceDefinition> keyspaces = new HashMap<>();
  private final Map<Integer, TreeDecoder> trees = new HashMap<>();

  /** The keyspace whose files the next fields concern. */
  private int current;

  private @Nullable Long storeId;
  private @Nullable FlushPoint flushPoint;
  private @Nullable LogHistory history;
  private long nextRun;
  private int nextKeyspace;

  ManifestDecoder(FileLocation origin, int version) {
    this.origin = origin;
    this.version = version;
    define(KeyspaceDefinition.ofDefault(false));
  }

  void read(Decoder record) {
    current = KeyspaceDefinition.DEFAULT_ID;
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
      case ManifestTags.HASHED -> define(KeyspaceDefinition.ofDefault(true));
      case ManifestTags.FILE_WRITER -> fileWriters.put(in.getVarint(), in.getLong());
      case ManifestTags.SEGMENT_WRITER -> segmentWriters.put(in.getVarint(), in.getLong());
      case ManifestTags.DEFINE_KEYSPACE -> define(readKeyspace(in));
      case ManifestTags.DROP_KEYSPACE -> drop(readId(in));
      case ManifestTags.IN_KEYSPACE -> current = readId(in);
      case ManifestTags.NEXT_KEYSPACE -> nextKeyspace = Math.max(nextKeyspace, readId(in));
      case ManifestTags.LOG_HISTORY ->
          history = history == null ? readHistory(in) : history.apply(readHistory(in));
      default -> {
        TreeDecoder tree = tree(current);
        boolean known = tree.readField(tag, in);
        nextRun = Math.max(nextRun, tree.nextRun);
        return known;
      }
    }
    return true;
  }

  private static int readId(Decoder in) {
    return in.getVarint(Integer.MAX_VALUE - 1);
  }

  private static KeyspaceDefinition readKeyspace(Decoder in) {
    Map<String, String> kept = new TreeMap<>();
    KeyspaceDefinition keyspace =
        new KeyspaceDefinition(readId(in), in.getText(), in.getVarint(1) == 1, kept);
    for (long count = in.getVarint(); count > 0; count--) {
      kept.put(in.getText(), in.getText());
    }
    return keyspace;
  }

  private static LogHistory readHistory(Decoder in) {
    LogHistory.Status status = readConstant(in, ManifestTags.STATUSES);
    LogHistory.Point start = new LogHistory.Point(in.getVarint(), in.getVarint());
    List<LogHistory.Segment> segments = new ArrayList<>();
    for (long count = in.getVarint(); count > 0; count--) {
      segments.add(
          new LogHistory.Segment(in.getVarint(), in.getVarint(), in.getVarint(), in.getVarint()));
    }
    List<LogHistory.Event> events = new ArrayList<>();
    for (long count = in.getVarint(); count > 0; count--) {
      events.add(
          new LogHistory.Event(
              readConstant(in, ManifestTags.EVENT_KINDS),
              in.getVarint(),
              in.getVarint(),
              readKeyspace(in)));
    }
    return new LogHistory(start, segments, events, status);
  }

  private static <E> E readConstant(Decoder in, List<E> constants) {
    return constants.get(in.getVarint(constants.size() - 1));
  }

  private void define(KeyspaceDefinition keyspace) {
    keyspaces.put(keyspace.id(), keyspace);
    trees.computeIfAbsent(keyspace.id(), id -> new TreeDecoder(version));
    nextKeyspace = Math.max(nextKeyspace, keyspace.id() + 1);
  }

  private void drop(int id) {
    checkArgument(
        id != KeyspaceDefinition.DEFAULT_ID && keyspaces.remove(id) != null,
        "an unknown keyspace is dropped");
    trees.remove(id);
  }

  private TreeDecoder tree(int id) {
    TreeDecoder tree = trees.get(id);
    if (tree == null) {
      throw new IllegalArgumentException("an unknown keyspace is changed");
    }
    return tree;
  }

  /** Returns the outcome of all the records read. */
  ManifestState state() {
    if (storeId == null || flushPoint == null) {
      throw new IllegalArgumentException("the first record is incomplete or fails its checksum");
    }
    for (Compression codec : Compression.values()) {
      if (version == 1 && codec.name().equalsIgnoreCase(options.get(Shape.COMPRESSION.key()))) {
        tree(KeyspaceDefinition.DEFAULT_ID).assume(codec); // The option is a good guess.
      }
    }
    SortedMap<Integer, TreeState> states = new TreeMap<>();
    keyspaces.forEach((id, keyspace) -> states.put(id, tree(id).state(keyspace)));
    FileNames names =
        new FileNames(
            ImmutableSortedMap.copyOf(fileWriters), ImmutableSortedMap.copyOf(segmentWriters));
    return new ManifestState(
        storeId,
        options,
        names,
        flushPoint,
        nextRun,
        nextKeyspace,
        states,
        history == null ? LogHistory.startingAt(flushPoint.sequence()) : history);
  }
}
