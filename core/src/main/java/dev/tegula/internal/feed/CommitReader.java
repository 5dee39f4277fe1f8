package dev.tegula.internal.feed;

import dev.tegula.CorruptionException;
import dev.tegula.SequenceUnavailableException;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.version.FlushPoint;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.LogHistory;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.wal.WalReader;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Reads a store's commits in order, from the WAL and the events of its {@link LogHistory}. One
 * thread at a time. The writer knows nothing of it.
 *
 * <p>Frames are read a few at a time, between two reads of the manifest. An event is committed
 * before the writes that follow it, so if the history is the same both times, no event or failed
 * write lies among the frames.
 */
public final class CommitReader {
  private static final int READ_AHEAD = 256 << 10;

  /**
   * A segment that is trimmed or deleted during a read looks damaged. It counts as damaged only
   * after this many failures with no change to the manifest.
   */
  private static final int ATTEMPTS = 3;

  /** The end of a frame, or the start of a segment, and the last write before it. */
  private record Place(long segment, long offset, long sequence) {}

  /**
   * Some frames that follow the last commit read, and where they end. {@code atEnd} says that the
   * segment has no more.
   */
  private record Frames(List<WalReader.Frame> list, Place end, boolean atEnd) {}

  private final LogSource source;
  private final boolean syncedOnly;
  private final long storeId;
  private final Queue<LoggedCommit> ready = new ArrayDeque<>();

  /** The last commit that has been read. */
  private LogHistory.Point last;

  private Place place = new Place(-1, 0, 0);
  private boolean located;

  /**
   * The first unflushed segment when {@code place} was last set. If the manifest names an earlier
   * one, a flush has been taken back, and the place may be past writes that are yet to come.
   */
  private long firstUnflushed;

  private Map<Integer, KeyspaceDefinition> keyspaces = Map.of();
  private @Nullable ManifestState keyspacesFrom;

  /**
   * Starts after a position.
   *
   * @throws SequenceUnavailableException if the store does not have all that follows it
   */
  public CommitReader(LogSource source, long after, boolean syncedOnly) {
    this.source = source;
    this.syncedOnly = syncedOnly;
    ManifestState state = source.manifest().latest();
    storeId = state.storeId();
    last = new LogHistory.Point(sequenceAt(after, state.history()), after);
    if (last.sequence() > source.lastWrite()) {
      throw notReached();
    }
    fill();
    located = true;
  }

  /** Returns the next commit, or null if there is none yet. */
  public @Nullable LoggedCommit next() {
    if (ready.isEmpty()) {
      fill();
    }
    return ready.poll();
  }

  private void fill() {
    int failures = 0;
    while (true) {
      long lastWrite = source.lastWrite();
      Manifest.Contents manifest = source.manifest();
      try {
        if (tryFill(manifest, lastWrite)) {
          return;
        }
      } catch (CorruptionException e) {
        failures = hasChanged(manifest.latest()) ? 0 : failures + 1;
        if (failures == ATTEMPTS) {
          throw unavailable(
              "is damaged, or lost its end in a power cut. " + FileLocation.withoutRemedy(e), e);
        }
      }
    }
  }

  private boolean hasChanged(ManifestState state) {
    ManifestState now = source.manifest().latest();
    return !now.flushPoint().equals(state.flushPoint())
        || now.nextKeyspace() != state.nextKeyspace()
        || !now.history().start().equals(state.history().start())
        || now.history().lastEventPosition() != state.history().lastEventPosition();
  }

  /** Returns false if the manifest has changed meanwhile. */
  private boolean tryFill(Manifest.Contents manifest, long lastWrite) {
    ManifestState state = manifest.latest();
    LogHistory history = state.history();
    if (state.storeId() != storeId || sequenceAt(last.position(), history) != last.sequence()) {
      throw takenBack(last.position());
    }
    List<LogHistory.Event> later =
        history.events().stream().filter(event -> event.position() > last.position()).toList();
    for (LogHistory.Event event : later) {
      if (event.previousWrite() == last.sequence() && event.kind() != LogHistory.Kind.SKIP) {
        if (event.sequence() <= lastWrite
            && (!syncedOnly
                || event.position() <= manifest.synced().history().lastEventPosition())) {
          ready.add(new LoggedCommit.Event(event));
          last = event.point();
        }
        return true;
      }
    }
    long upTo =
        later.stream()
            .mapToLong(LogHistory.Event::previousWrite)
            .filter(write -> write > last.sequence())
            .reduce(lastWrite, Math::min);
    if (upTo <= last.sequence()) {
      return true;
    }

    boolean flushed = last.sequence() < state.flushPoint().sequence();
    Frames frames = flushed ? readFlushed(manifest, upTo) : readUnflushed(manifest, upTo);
    if (!flushed && hasChanged(state)) {
      return false;
    }
    if (frames.atEnd && frames.list.isEmpty()) {
      if (flushed || lastWrite != Long.MAX_VALUE) {
        throw new CorruptionException(
            "The frames stop at offset "
                + frames.end.offset
                + " of "
                + state.names().log(frames.end.segment)
                + ".");
      }
      if (!located && frames.end.sequence < last.sequence()) {
        throw notReached();
      }
    }
    accept(frames, state);
    return true;
  }

  private Frames readFlushed(Manifest.Contents manifest, long upTo) {
    LogHistory.Segment segment =
        manifest
            .latest()
            .history()
            .segmentOf(last.sequence() + 1)
            .orElseThrow(() -> new CorruptionException("The manifest names no segment for it."));
    Place from = place.segment == segment.number() ? place : new Place(segment.number(), 0, 0);
    return read(manifest, from, Math.min(upTo, segment.lastSequence()));
  }

  private Frames readUnflushed(Manifest.Contents manifest, long upTo) {
    FlushPoint flushed = manifest.latest().flushPoint();
    Frames frames =
        read(
            manifest,
            place.segment >= flushed.firstSegment() && flushed.firstSegment() >= firstUnflushed
                ? place
                : new Place(flushed.firstSegment(), 0, flushed.sequence()),
            upTo);
    while (frames.atEnd
        && frames.list.isEmpty()
        && continuesInNextSegment(manifest.latest(), frames.end)) {
      frames = read(manifest, new Place(frames.end.segment + 1, 0, frames.end.sequence), upTo);
    }
    return frames;
  }

  /**
   * The next segment starts later if this one has grown since it was read, or a power cut has torn
   * it.
   */
  private boolean continuesInNextSegment(ManifestState state, Place end) {
    return source
        .read(
            state,
            end.segment + 1,
            0,
            reader -> {
              WalReader.Frame first = reader.next();
              return first != null && first.sequence() == end.sequence + 1;
            })
        .orElse(false);
  }

  private Frames read(Manifest.Contents manifest, Place from, long upTo) {
    return source
        .read(
            manifest.latest(),
            from.segment,
            from.offset,
            reader -> read(manifest, reader, from, upTo))
        .orElse(new Frames(List.of(), from, true));
  }

  private Frames read(Manifest.Contents manifest, WalReader reader, Place from, long upTo) {
    List<WalReader.Frame> frames = new ArrayList<>();
    Place end = from;
    long next = last.sequence() + 1;
    for (long bytes = 0; next <= upTo && bytes < READ_AHEAD; ) {
      WalReader.Frame frame = reader.next();
      if (frame == null || frame.sequence() > next) {
        return new Frames(frames, end, true);
      }
      if (frame.sequence() == next) {
        if (frame.lastSequence() > upTo
            || (syncedOnly && !isSynced(manifest, from.segment, frame))) {
          return new Frames(frames, end, false);
        }
        frames.add(frame);
        next = frame.lastSequence() + 1;
        bytes += frame.end() - end.offset;
      } else if (frame.lastSequence() >= next) {
        throw new IllegalArgumentException(
            "The sequence number "
                + last.position()
                + " is in the middle of a commit. Give a value of store.sequence() or commit.sequence().");
      }
      end = new Place(from.segment, frame.end(), frame.lastSequence());
    }
    return new Frames(frames, end, false);
  }

  private boolean isSynced(Manifest.Contents manifest, long segment, WalReader.Frame frame) {
    return frame.lastSequence() <= manifest.synced().flushPoint().sequence()
        || source.isSynced(manifest.latest(), segment, frame);
  }

  private void accept(Frames frames, ManifestState state) {
    place = frames.end;
    firstUnflushed = state.flushPoint().firstSegment();
    if (!frames.list.isEmpty()) {
      long offset = state.history().positionOf(frames.end.sequence) - frames.end.sequence;
      Map<Integer, KeyspaceDefinition> byId = keyspacesOf(state);
      frames.list.forEach(
          frame ->
              ready.add(
                  new LoggedCommit.Writes(frame.lastSequence() + offset, frame.batch(), byId)));
      last = new LogHistory.Point(frames.end.sequence, frames.end.sequence + offset);
    }
  }

  /** Includes those that have been dropped, whose writes may still be in the log. */
  @SuppressWarnings("ReferenceEquality") // Comparing states would cost more than it saves.
  private Map<Integer, KeyspaceDefinition> keyspacesOf(ManifestState state) {
    if (state != keyspacesFrom) {
      Map<Integer, KeyspaceDefinition> byId = new HashMap<>();
      state.history().events().forEach(event -> byId.put(event.keyspace().id(), event.keyspace()));
      state.trees().forEach((id, tree) -> byId.put(id, tree.keyspace()));
      keyspaces = byId;
      keyspacesFrom = state;
    }
    return keyspaces;
  }

  private long sequenceAt(long position, LogHistory history) {
    if (position < history.start().position()) {
      throw new SequenceUnavailableException(
          "The log in %s no longer has the commits after number %s. The oldest number that a feed can go on from is %s. Start again from a new backup, and raise log.retention."
              .formatted(source.location(), position, history.start().position()));
    }
    return history.sequenceAt(position).orElseThrow(() -> takenBack(position));
  }

  private SequenceUnavailableException takenBack(long position) {
    return new SequenceUnavailableException(
        "Number %s is not in the history of the log in %s: a crash, a failed write or a restore has taken it back. Start again from a new backup."
            .formatted(position, source.location()));
  }

  private SequenceUnavailableException notReached() {
    return new SequenceUnavailableException(
        "The log in %s has not reached number %s. That number comes from another store, or a power cut has taken it back. Check the number, or start again from a new backup."
            .formatted(source.location(), last.position()));
  }

  private SequenceUnavailableException unavailable(String why, Throwable cause) {
    return new SequenceUnavailableException(
        "After number %s the log in %s %s Start again from a new backup."
            .formatted(last.position(), source.location(), why),
        cause);
  }
}
