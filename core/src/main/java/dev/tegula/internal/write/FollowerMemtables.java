package dev.tegula.internal.write;

import dev.tegula.internal.blob.WalBlobs;
import dev.tegula.internal.io.directory.ScratchMemory;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.SealedGeneration;
import dev.tegula.internal.memtable.Memtable;
import dev.tegula.internal.memtable.MemtableHandle;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.wal.WalReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The memtables of a follower, which replays another process's WAL and drops what that has flushed.
 * One thread at a time.
 *
 * <p>A generation is dropped whole, since its operands would otherwise be applied on top of the
 * same ones in tables.
 */
public final class FollowerMemtables implements AutoCloseable {
  /** A generation, and how far it has been replayed. */
  private static final class Replayed {
    final Generation generation;
    final String segment;
    long lastSequence;
    long length;

    Replayed(Generation generation, String segment) {
      this.generation = generation;
      this.segment = segment;
    }
  }

  private final Keyspaces keyspaces;
  private final Sequencer sequencer;
  private final WalFiles files;
  private final long capacity;

  /** Oldest first. */
  private final List<Replayed> generations = new ArrayList<>();

  private @Nullable Replayed active;
  private long sequence;

  public FollowerMemtables(
      Keyspaces keyspaces, Sequencer sequencer, WalFiles files, long capacity) {
    this.keyspaces = keyspaces;
    this.sequencer = sequencer;
    this.files = files;
    this.capacity = capacity;
    this.sequence = sequencer.visible();
  }

  /** Returns the last write that has been flushed or replayed. */
  public long sequence() {
    return sequence;
  }

  /** Returns where the replayed frames of each segment end, by its name. */
  public Map<String, Long> lengths() {
    Map<String, Long> lengths = new TreeMap<>();
    generations.forEach(each -> lengths.merge(each.segment, each.length, Math::max));
    return lengths;
  }

  /**
   * Returns whether each generation is either flushed in full, or not at all and in one of these
   * segments.
   */
  public boolean fit(long flushed, Set<String> segments) {
    return generations.stream()
        .allMatch(
            each ->
                each.lastSequence <= flushed
                    || (each.generation.firstSequence > flushed
                        && segments.contains(each.segment)));
  }

  /**
   * Drops the generations that have been flushed, or all of them, and moves readers to what is
   * left. Their read states must be {@linkplain ReadStates#beginUpdate under update}.
   */
  public void drop(long flushed, boolean all) {
    while (!generations.isEmpty() && (all || generations.get(0).lastSequence <= flushed)) {
      Replayed oldest = generations.remove(0);
      active = oldest == active ? null : active;
      for (SealedGeneration.Member member : oldest.generation.seal()) {
        if (!member.tree().isDropped()) {
          member.tree().dropMemtable(member.writes());
        }
      }
      oldest.generation.blobs.close();
    }
    sequence = generations.isEmpty() ? flushed : sequence;
    // Do not lower the visible sequence number here. A reader that has just pinned the old tables
    // would use it, and miss their entries.
    sequencer.reset(Math.max(sequence, sequencer.visible()));
  }

  /**
   * Ends the active generation, which must be done when a keyspace is dropped, since that frees its
   * memtables.
   */
  public void seal() {
    active = null;
  }

  /** Applies the frame of the next write, which stays invisible until {@link #publish}. */
  public void replay(long segment, WalReader.Frame frame) {
    if (active == null || active.generation.blobs.segment() != segment) {
      active = begin(segment);
    }
    active.generation.stage(
        frame.batch(),
        frame.sequence(),
        frame.offset() <= BlobHandle.MAX_BATCH_OFFSET,
        /* recovered= */ true);
    active.generation.link(frame.offset());
    sequence = frame.lastSequence();
    active.lastSequence = sequence;
    active.length = frame.end();
  }

  private Replayed begin(long segment) {
    WalBlobs blobs = new WalBlobs(files, segment).retain();
    blobs.hold();
    long first = sequence + 1;
    Generation.MemtableSource source =
        tree -> {
          Memtable memtable = new Memtable(capacity, tree.order(), ScratchMemory::orDirect);
          memtable.expect(keyspaces.hasNamed() ? MemtableManager.LEAST_EXPECTED : capacity);
          return new MemtableHandle(memtable, blobs.retain(), first);
        };
    Replayed begun =
        new Replayed(new Generation(blobs, first, keyspaces, source), files.names.log(segment));
    begun.lastSequence = sequence;
    generations.add(begun);
    return begun;
  }

  public void publish() {
    sequencer.reset(sequence);
  }

  /** Lets go of the segments. The read states free the memtables. */
  @Override
  public void close() {
    Cleanup.runAll(
        generations.stream().<Runnable>map(each -> each.generation.blobs::close).toList());
    generations.clear();
  }
}
