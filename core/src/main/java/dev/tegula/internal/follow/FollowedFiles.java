package dev.tegula.internal.follow;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.KeyspaceDefinition;
import dev.tegula.internal.version.LogHistory;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.ManifestWatcher;
import dev.tegula.internal.version.StoreFile;
import dev.tegula.internal.version.TreeState;
import dev.tegula.internal.wal.WalFiles;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds a <em>moment</em> of a store that another process is writing, which is a manifest state and
 * the WAL frames that follow it, and holds its files open. One thread at a time.
 *
 * <p>The writer never waits for this, so each attempt is optimistic. It reads the manifest, holds
 * the files that it names, scans the WAL, and reads the manifest again. The moment is valid if the
 * WAL has reached the second manifest's flush point with no gap, and no keyspace, load or drop has
 * come in between. What an attempt has held and scanned is kept, so the next one is quick.
 */
public final class FollowedFiles implements AutoCloseable {
  private static final int MAX_ATTEMPTS = 1000;

  /**
   * A file that the writer was changing can look damaged. It counts as damaged only after this many
   * failures with no change to the manifest.
   */
  private static final int DAMAGE_ATTEMPTS = 3;

  /** A manifest, and the segments that have the writes after it up to a sequence number. */
  record Moment(ManifestState state, List<FollowedSegment> segments, long sequence) {}

  public final HeldStorage storage;
  public final HeldStorage logs;
  final ManifestWatcher manifest;

  private final Map<String, FollowedSegment> segments = new HashMap<>();

  /** The state of the last moment. */
  private ManifestState previous;

  /** The state whose files have been held last, and their names. */
  private @Nullable ManifestState heldState;

  private Set<String> heldNames = Set.of();

  /** The files that are held, but are in no moment that has been returned. */
  private final Set<String> tentative = new HashSet<>();

  /**
   * Takes the storage of the store and of its WAL, which may be the same, and a state that the
   * store has had.
   */
  public FollowedFiles(Storage storage, Storage logs, ManifestState first) {
    this.storage = new HeldStorage(storage);
    this.logs = logs == storage ? this.storage : new HeldStorage(logs);
    this.manifest = new ManifestWatcher(storage);
    this.previous = first;
  }

  /** Returns a recent state, whose files are held. */
  public ManifestState captureState() {
    return capture(state -> {}).state;
  }

  /**
   * Returns a moment that has every write made before the call. Its files are held until the engine
   * deletes them.
   *
   * @param check throws for a new state that the follower cannot use
   */
  Moment capture(Consumer<ManifestState> check) {
    try {
      int damaged = 0;
      for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        ManifestState state = manifest.read().latest();
        requireSameStore(state);
        try {
          holdFiles(state, check);
          Moment moment = scanWal(state);
          if (stands(moment, manifest.read().latest())) {
            requireOneHistory();
            tentative.removeAll(heldNames);
            storage.setNeeded(heldNames);
            previous = state;
            return moment;
          }
        } catch (CorruptionException e) {
          damaged = isCurrent(state) ? damaged + 1 : 0;
          if (damaged == DAMAGE_ATTEMPTS) {
            throw e;
          }
        }
      }
      throw new StoreException(
          "The store in "
              + storage.location()
              + " changed during each of "
              + MAX_ATTEMPTS
              + " attempts to read it. Try again.");
    } finally {
      releaseTentative(Set.of());
    }
  }

  @SuppressWarnings("ReferenceEquality") // The watcher keeps one object for each state.
  private boolean isCurrent(ManifestState state) {
    return manifest.read().latest() == state;
  }

  private void requireSameStore(ManifestState state) {
    String key = OptionKeys.LOG_DIRECTORY.key();
    if (state.storeId() != previous.storeId()
        || state.history().isCopiedSince(previous.history())
        || !Objects.equals(state.options().get(key), previous.options().get(key))) {
      throw replaced();
    }
  }

  /** A copy that takes the place of its store may use the same file numbers for other files. */
  private void requireOneHistory() {
    if (!tentative.isEmpty() && FileNames.conflict(storage.list())) {
      throw replaced();
    }
  }

  private StoreException replaced() {
    return new StoreException(
        "The store in "
            + storage.location()
            + " has been replaced, or its log has moved. Close this follower, and follow it again with Store.follow.");
  }

  @SuppressWarnings("ReferenceEquality") // As above.
  private void holdFiles(ManifestState state, Consumer<ManifestState> check) {
    if (state != heldState) {
      check.accept(state);
      List<StoreFile> files = StoreFile.of(state);
      heldState = null;
      heldNames = files.stream().map(StoreFile::name).collect(Collectors.toSet());
      releaseTentative(heldNames);
      files.forEach(file -> hold(file, state));
      heldState = state;
    }
  }

  private void hold(StoreFile file, ManifestState state) {
    try {
      if (storage.hold(file.name(), file.isOptional() && !file.mayGrow() ? 0 : file.length())) {
        tentative.add(file.name());
      }
    } catch (CorruptionException missing) {
      if (!file.isOptional() || !isCurrent(state)) {
        throw missing;
      }
    }
  }

  private void releaseTentative(Set<String> except) {
    for (String name : List.copyOf(Sets.difference(tentative, except))) {
      heldState = null;
      tentative.remove(name);
      storage.delete(name);
    }
  }

  private Moment scanWal(ManifestState state) {
    WalFiles files = new WalFiles(logs, state.storeId(), state.names());
    List<FollowedSegment> present = new ArrayList<>();
    for (long number :
        state.names().logsIn(logs.direct.list()).tailSet(state.flushPoint().firstSegment())) {
      present.add(
          segments.computeIfAbsent(
              state.names().log(number), name -> new FollowedSegment(number, name)));
    }
    segments.values().stream()
        .filter(segment -> !present.contains(segment))
        .forEach(FollowedSegment::close);
    segments.values().retainAll(present);

    // Each segment was complete before the next was listed, so only a power cut leaves a gap.
    List<FollowedSegment> whole = new ArrayList<>();
    long sequence = state.flushPoint().sequence();
    boolean gap = false;
    for (FollowedSegment segment : present) {
      segment.scan(logs, files);
      gap |= segment.firstSequence > sequence + 1;
      if (gap && segment.wasSynced) {
        throw files
            .origin(segment.number)
            .damaged(
                0, "synced writes from number " + (sequence + 1) + " on are missing before it");
      }
      if (!gap && segment.lastSequence > sequence) {
        whole.add(segment);
        sequence = segment.lastSequence;
      }
    }
    return new Moment(state, whole, sequence);
  }

  /** Returns whether a moment's manifest lacks nothing that came before its last write. */
  private static boolean stands(Moment moment, ManifestState later) {
    LogHistory history = later.history();
    return moment.sequence >= Math.max(later.flushPoint().sequence(), history.start().sequence())
        && history.positionAfter(moment.sequence)
            == moment.state.history().positionAfter(moment.sequence)
        && later.nextKeyspace() == moment.state.nextKeyspace()
        && later.names().equals(moment.state.names())
        && keyspacesOf(later).equals(keyspacesOf(moment.state));
  }

  private static Map<Integer, KeyspaceDefinition> keyspacesOf(ManifestState state) {
    return Maps.transformValues(state.trees(), TreeState::keyspace);
  }

  /**
   * Returns names for a state's files and for all that are held, whose writers it may have
   * forgotten.
   */
  FileNames namesFor(ManifestState state) {
    return state.names().including(storage.list());
  }

  /** Closes the segments. Whoever closes the storage ends the other holds. */
  @Override
  public void close() {
    Cleanup.runAll(segments.values().stream().<Runnable>map(segment -> segment::close).toList());
    segments.clear();
  }
}
