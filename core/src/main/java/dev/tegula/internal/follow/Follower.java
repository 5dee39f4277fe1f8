package dev.tegula.internal.follow;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.tegula.CorruptionException;
import dev.tegula.internal.compaction.ObsoleteFileDeleter;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.feed.LogSource;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.VersionSet;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.internal.wal.WalReader;
import dev.tegula.internal.write.FollowerMemtables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Advances a read-only engine to the moments that {@link FollowedFiles} finds. The caller holds the
 * keyspaces' lock, except to ask for the {@link #position}.
 *
 * <p>A refresh has two steps, and readers see a consistent moment after each. The first installs a
 * new manifest state under the monitor, and briefly blocks new reads. The second replays the WAL
 * while reads continue.
 */
public final class Follower implements AutoCloseable {
  private final FollowedFiles files;
  private final VersionSet versions;
  private final Keyspaces keyspaces;
  private final Snapshots snapshots;
  private final WalFiles segments;
  private final FollowerMemtables memtables;
  private final ObsoleteFileDeleter deleter;
  private final Function<ManifestState, Config> configs;

  /** {@code configs} gives the store's options in a state. */
  public Follower(
      FollowedFiles files,
      VersionSet versions,
      Keyspaces keyspaces,
      Snapshots snapshots,
      WalFiles segments,
      FollowerMemtables memtables,
      ObsoleteFileDeleter deleter,
      Function<ManifestState, Config> configs) {
    this.files = files;
    this.versions = versions;
    this.keyspaces = keyspaces;
    this.snapshots = snapshots;
    this.segments = segments;
    this.memtables = memtables;
    this.deleter = deleter;
    this.configs = configs;
  }

  @SuppressWarnings("ReferenceEquality") // The watcher keeps one object for each state.
  public void refresh() {
    FollowedFiles.Moment moment = files.capture(this::optionsIn);
    if (moment.state() != versions.state()) {
      Map<Integer, Config> options = optionsIn(moment.state());
      updating(opening -> install(moment, options, opening));
    }
    replay(moment);
    deleter.freeNow();
  }

  private Map<Integer, Config> optionsIn(ManifestState state) {
    return keyspaces.configsOf(state, configs.apply(state));
  }

  /**
   * Runs an update while new reads wait. The update must give each keyspace that it opens to the
   * callback, so that reads of that one wait too.
   */
  private synchronized void updating(Consumer<Consumer<LsmTree>> update) {
    List<LsmTree> trees = new ArrayList<>(keyspaces.all());
    snapshots.whileNoneIsTaken(
        open -> {
          try {
            trees.forEach(tree -> tree.readStates.beginUpdate(open));
            update.accept(
                opened -> {
                  trees.add(opened);
                  opened.readStates.beginFirstUpdate(open);
                });
          } finally {
            trees.forEach(tree -> tree.readStates.endUpdate());
          }
        });
  }

  private void install(
      FollowedFiles.Moment moment, Map<Integer, Config> options, Consumer<LsmTree> opening) {
    ManifestState before = versions.state();
    ManifestState state = moment.state();
    long flushed = state.flushPoint().sequence();
    // A follower can read an edit that the writer then fails to commit, and takes back. That, or a
    // crash of the writer, can leave the memtables with too little or too much.
    boolean undropped =
        Sets.difference(state.trees().keySet(), before.trees().keySet()).stream()
            .anyMatch(id -> id < before.nextKeyspace());
    boolean unflushed = flushed < before.flushPoint().sequence();
    boolean startOver =
        undropped
            || unflushed
            || !memtables.fit(
                flushed, Set.copyOf(Lists.transform(moment.segments(), segment -> segment.name)));

    segments.names = files.namesFor(state);
    memtables.drop(flushed, startOver);
    boolean dropped = !state.trees().keySet().containsAll(before.trees().keySet());
    if (dropped) {
      memtables.seal();
    }
    versions.follow(state, segments.names);
    keyspaces.follow(options, opening);
    if (startOver || dropped) {
      // Readers would otherwise go back in time, or see a drop without the writes before it.
      replay(moment);
    }
  }

  private void replay(FollowedFiles.Moment moment) {
    Map<String, Long> replayed = memtables.lengths();
    for (FollowedSegment segment : moment.segments()) {
      if (segment.lastSequence > memtables.sequence()) {
        WalReader reader = segment.readFrom(replayed.getOrDefault(segment.name, 0L), segments);
        for (WalReader.Frame frame = reader.next(); frame != null; frame = reader.next()) {
          if (frame.sequence() == memtables.sequence() + 1) {
            memtables.replay(segment.number, frame);
          }
        }
      }
    }
    memtables.publish();
    if (memtables.sequence() < moment.sequence()) {
      throw new CorruptionException(
          "The log in "
              + files.logs.location()
              + " has changed where it had been read."
              + FileLocation.REMEDY);
    }
  }

  /** Returns the position of the last commit that readers see. */
  public synchronized long position() {
    return versions.state().history().positionAfter(snapshots.visible());
  }

  /** Returns how much of each unflushed segment has been replayed, by its name. */
  public Map<String, Long> replayed() {
    return memtables.lengths();
  }

  /** Returns what a change feed reads, which does not wait for a refresh. */
  public LogSource log() {
    return new FollowedLog(files.manifest, files.logs.direct);
  }

  @Override
  public void close() {
    memtables.close();
  }
}
