package dev.tegula.internal.version;

import com.google.common.collect.Lists;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What change feeds need of a store's past: the flushed WAL segments that are retained, the commits
 * that are in no segment, and how all commits are numbered. Immutable, and part of the manifest.
 *
 * <p>Sequence numbers count writes with no gaps, so those of lost writes are used again. The number
 * that the API calls a commit's sequence number is therefore a different one, here called its
 * <em>position</em>. Positions rise by one with each write, load and drop, and skip ahead wherever
 * writes may have been lost. So a position that has been shown never stands for another write.
 *
 * @param start the oldest commit that a feed can resume from
 * @param segments oldest first, each with writes after the start
 * @param events oldest first, all after the start
 */
public record LogHistory(Point start, List<Segment> segments, List<Event> events, Status status) {
  /**
   * More than a store can have unflushed: 257 memtables of 4 GiB, each with a batch of 2^27 writes.
   */
  public static final long SKIP = 100_000_000_000L;

  /**
   * A copy skips at least this far, and up to twice as far, to stay clear of its original and of
   * other copies.
   */
  private static final long COPY_SKIP = 1L << 44;

  private static final int MAX_SEGMENTS = 10_000;
  private static final int MAX_EVENTS = 1000;

  /** The least that a file takes on storage. */
  private static final int BLOCK = 4 << 10;

  /** A commit, by the sequence number of the last write up to it, and by its position. */
  public record Point(long sequence, long position) {}

  /**
   * A flushed segment.
   *
   * @param lastSequence its last write. A frame after that one failed, and took no effect
   * @param length where the frame of that write ends
   * @param padding what storage has added to it
   */
  public record Segment(long number, long lastSequence, long length, long padding) {
    long size() {
      return Math.max(BLOCK, length + padding);
    }
  }

  /** Why positions do not simply follow the WAL. */
  public enum Kind {
    SKIP,
    LOAD,
    DROP
  }

  /**
   * A skip, or a commit that is not in the WAL. The write after {@code sequence} comes right after
   * {@code position}.
   *
   * @param keyspace the one that was loaded or dropped
   */
  public record Event(Kind kind, long sequence, long position, KeyspaceDefinition keyspace) {
    /** Returns the last write before it. Only a load has a sequence number of its own. */
    public long previousWrite() {
      return kind == Kind.LOAD ? sequence - 1 : sequence;
    }

    public Point point() {
      return new Point(sequence, position);
    }
  }

  /** Whether positions beyond the last surviving write may have been used. */
  public enum Status {
    CLOSED,
    OPEN,
    COPIED
  }

  /** Returns the history of a store that is new, or of format version 1. */
  static LogHistory startingAt(long sequence) {
    return new LogHistory(new Point(sequence, sequence), List.of(), List.of(), Status.CLOSED);
  }

  private long positionFrom(Predicate<Event> isBefore, long sequence) {
    Point base =
        Lists.reverse(events).stream().filter(isBefore).findFirst().map(Event::point).orElse(start);
    return base.position + sequence - base.sequence;
  }

  /** Returns the position of a write that is after the start. */
  public long positionOf(long sequence) {
    return positionFrom(event -> event.previousWrite() < sequence, sequence);
  }

  /** Returns the position of the last commit before the write that follows a sequence number. */
  public long positionAfter(long sequence) {
    return positionFrom(
        event ->
            event.sequence < sequence || (event.sequence == sequence && event.kind != Kind.SKIP),
        sequence);
  }

  /**
   * Returns the sequence number of the last write up to a position, which may be in the future. The
   * result is empty if the position is before the start or was skipped.
   */
  public OptionalLong sequenceAt(long position) {
    Point base = start;
    long limit = Long.MAX_VALUE;
    for (Event event : events) {
      if (event.position > position) {
        limit = event.previousWrite();
        break;
      }
      base = event.point();
    }
    long sequence = base.sequence + (position - base.position);
    return position < start.position || sequence > limit
        ? OptionalLong.empty()
        : OptionalLong.of(sequence);
  }

  /** Returns the position of the newest event, or else of the start. */
  public long lastEventPosition() {
    return events.isEmpty() ? start.position : events.get(events.size() - 1).position;
  }

  public boolean retains(long segment) {
    return Collections.binarySearch(Lists.transform(segments, Segment::number), segment) >= 0;
  }

  /** Returns the retained segment that has a write, if one has. */
  public Optional<Segment> segmentOf(long sequence) {
    int found =
        Collections.binarySearch(Lists.transform(segments, Segment::lastSequence), sequence);
    int index = found < 0 ? -found - 1 : found;
    return index < segments.size() ? Optional.of(segments.get(index)) : Optional.empty();
  }

  /**
   * Adds a flushed segment. It replaces one of the same number, which recovery had flushed in part.
   */
  public LogHistory with(Segment flushed) {
    return apply(new LogHistory(start, List.of(flushed), List.of(), status));
  }

  /** Adds a bulk load, which has a sequence number. */
  public LogHistory withLoad(long sequence, KeyspaceDefinition keyspace) {
    KeyspaceDefinition named =
        new KeyspaceDefinition(keyspace.id(), keyspace.name(), keyspace.hashed(), Map.of());
    return with(new Event(Kind.LOAD, sequence, positionOf(sequence), named));
  }

  /** Adds the drop of a keyspace after a write that has been synced. */
  LogHistory withDrop(long sequence, KeyspaceDefinition keyspace) {
    return with(new Event(Kind.DROP, sequence, positionOf(sequence + 1), keyspace));
  }

  /**
   * Skips the positions of the writes after a sequence number, which failed but may have been seen.
   */
  public LogHistory withSkip(long sequence) {
    return with(skip(sequence, SKIP));
  }

  private Event skip(long sequence, long distance) {
    long highest = Math.max(lastEventPosition(), positionOf(sequence + 1) - 1);
    return new Event(
        Kind.SKIP, sequence, Math.addExact(highest, distance), KeyspaceDefinition.ofDefault(false));
  }

  private LogHistory with(Event event) {
    Point first = events.size() < MAX_EVENTS ? start : events.get(0).point();
    return apply(new LogHistory(first, List.of(), List.of(event), status));
  }

  /**
   * Returns the history of a store that has been opened for writing, and has recovered the writes
   * up to a sequence number.
   */
  LogHistory opened(long survivor, long random) {
    if (status == Status.CLOSED) {
      return with(Status.OPEN);
    }
    Event skip =
        skip(survivor, status == Status.OPEN ? SKIP : COPY_SKIP + Math.floorMod(random, COPY_SKIP));
    // An earlier recovery may have skipped after writes that a power cut has taken since.
    List<Event> kept =
        events.stream()
            .filter(event -> event.kind != Kind.SKIP || event.sequence < survivor)
            .toList();
    return new LogHistory(start, segments, kept, Status.OPEN).with(skip);
  }

  LogHistory with(Status changed) {
    return new LogHistory(start, segments, events, changed);
  }

  /** Returns the history of a checkpoint or a restored backup, which has no flushed segments. */
  public LogHistory ofCopy() {
    return retaining(0).with(Status.COPIED);
  }

  /**
   * Returns whether a copy has taken the place of the store since an earlier history, or it has
   * crashed some ninety times.
   */
  public boolean isCopiedSince(LogHistory earlier) {
    return earlier.status != Status.COPIED
        && (status == Status.COPIED
            || Math.abs(lastEventPosition() - earlier.lastEventPosition()) >= COPY_SKIP / 2);
  }

  /** Drops the oldest segments, for as long as the remaining ones total at least this size. */
  public LogHistory retaining(long bytes) {
    long left = segments.stream().mapToLong(Segment::size).sum();
    int dropped = 0;
    for (Segment oldest : segments) {
      left -= oldest.size();
      if (left < bytes && segments.size() - dropped <= MAX_SEGMENTS) {
        break;
      }
      dropped++;
    }
    if (dropped == 0) {
      return this;
    }
    long last = segments.get(dropped - 1).lastSequence;
    return apply(new LogHistory(new Point(last, positionOf(last)), List.of(), List.of(), status));
  }

  /** Returns the change that {@link #apply} needs to turn an earlier history into this one. */
  LogHistory since(LogHistory earlier) {
    long lastRetained =
        earlier.segments.stream().mapToLong(Segment::lastSequence).reduce(0, Math::max);
    return new LogHistory(
        start,
        segments.stream().filter(segment -> segment.lastSequence > lastRetained).toList(),
        events.stream().filter(event -> event.position > earlier.lastEventPosition()).toList(),
        status);
  }

  /** Takes the start and status of a change, and adds its segments and events. */
  LogHistory apply(LogHistory change) {
    return new LogHistory(
        change.start,
        Stream.concat(
                segments.stream().filter(old -> !change.retains(old.number)),
                change.segments.stream())
            .filter(segment -> segment.lastSequence > change.start.sequence)
            .toList(),
        Stream.concat(events.stream(), change.events.stream())
            .filter(event -> event.position > change.start.position)
            .toList(),
        change.status);
  }
}
