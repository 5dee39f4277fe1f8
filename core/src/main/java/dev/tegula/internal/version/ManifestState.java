package dev.tegula.internal.version;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Streams;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.util.KeyHash;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/**
 * The state of the store that the manifest records. Immutable.
 *
 * @param storeId a random number that sets this store's logs apart from any other's, and seeds its
 *     hashes
 * @param options the options that a store keeps from one open to the next
 * @param names the names of the files
 * @param nextRun above the id of every run that was ever committed
 * @param nextKeyspace above the id of every keyspace that was ever created
 * @param trees by keyspace id
 */
public record ManifestState(
    long storeId,
    Map<String, String> options,
    FileNames names,
    FlushPoint flushPoint,
    long nextRun,
    int nextKeyspace,
    SortedMap<Integer, TreeState> trees,
    LogHistory history) {
  public static ManifestState empty(long storeId) {
    TreeState empty = TreeState.empty(KeyspaceDefinition.ofDefault(false));
    return new ManifestState(
        storeId,
        Map.of(),
        FileNames.PLAIN,
        new FlushPoint(0, 1),
        1,
        1,
        ImmutableSortedMap.of(KeyspaceDefinition.DEFAULT_ID, empty),
        LogHistory.startingAt(0));
  }

  public TreeState tree(int keyspace) {
    return requireNonNull(trees.get(keyspace));
  }

  public TreeState defaultTree() {
    return tree(KeyspaceDefinition.DEFAULT_ID);
  }

  public ManifestState withOptions(Map<String, String> stored) {
    return new ManifestState(
        storeId, stored, names, flushPoint, nextRun, nextKeyspace, trees, history);
  }

  ManifestState withNextIds(long run, int keyspace) {
    return new ManifestState(storeId, options, names, flushPoint, run, keyspace, trees, history);
  }

  public ManifestState with(LogHistory changed) {
    return new ManifestState(
        storeId, options, names, flushPoint, nextRun, nextKeyspace, trees, changed);
  }

  /** Returns how much flushed WAL is kept for change feeds. */
  public long retention() {
    return OptionKeys.LOG_RETENTION.parse(
        options.getOrDefault(OptionKeys.LOG_RETENTION.key(), "0"));
  }

  /** Returns this state with the default keyspace in key order or in hash order. */
  public ManifestState inOrder(boolean byHash) {
    return apply(ManifestEdit.defining(KeyspaceDefinition.ofDefault(byHash)));
  }

  /**
   * Returns this state for a new writer, whose files will have names of their own.
   *
   * @param unflushed the WAL segments that recovery will read
   */
  public ManifestState withWriter(long random, NavigableSet<Long> unflushed) {
    long firstSegment = unflushed.isEmpty() ? flushPoint.firstSegment() : unflushed.last() + 1;
    LongStream tables =
        trees.values().stream()
            .flatMap(tree -> tree.keptRuns().stream())
            .flatMapToLong(placed -> LongStream.of(placed.run().file(), placed.run().summary()));
    LongStream files = LongStream.concat(tables, blobNumbers(false));
    LongStream segments =
        Streams.concat(
            unflushed.stream().mapToLong(Long::longValue),
            blobNumbers(true),
            history.segments().stream().mapToLong(LogHistory.Segment::number));
    // Mixing in the last id keeps ids apart even if a simulation's random numbers repeat.
    long writer = (random + names.writerOf(nextRun) + 1) * KeyHash.GOLDEN | 1;
    FileNames renewed = names.retaining(files, segments).withWriter(writer, nextRun, firstSegment);
    return new ManifestState(
        storeId, options, renewed, flushPoint, nextRun, nextKeyspace, trees, history);
  }

  private LongStream blobNumbers(boolean logged) {
    return trees.values().stream()
        .flatMap(tree -> tree.blobs().stream())
        .filter(file -> file.logged() == logged)
        .mapToLong(BlobFileMetadata::number);
  }

  /** Returns whether a WAL segment has been kept as a blob file. */
  public boolean keepsSegment(long number) {
    return blobNumbers(true).anyMatch(kept -> kept == number);
  }

  /** Returns the size of all tables and blob files. */
  public long bytes() {
    return trees.values().stream().mapToLong(TreeState::bytes).sum();
  }

  public long largestFile() {
    return trees.values().stream().mapToLong(TreeState::largestFile).reduce(0, Math::max);
  }

  ManifestState apply(ManifestEdit edit) {
    NavigableMap<Integer, TreeState> after = new TreeMap<>(trees);
    int keyspaces = nextKeyspace;
    for (KeyspaceDefinition keyspace : edit.defined()) {
      after.compute(
          keyspace.id(), (id, old) -> old == null ? TreeState.empty(keyspace) : old.with(keyspace));
      keyspaces = Math.max(keyspaces, keyspace.id() + 1);
    }
    edit.dropped().forEach(after::remove);
    edit.trees()
        .forEach((id, change) -> after.put(id, requireNonNull(after.get(id)).apply(change)));

    long runs =
        edit.trees().values().stream().mapToLong(VersionEdit::nextRun).reduce(nextRun, Math::max);
    FlushPoint flushed = edit.flushPoint() == null ? flushPoint : edit.flushPoint();
    return new ManifestState(
        storeId,
        options,
        names,
        flushed,
        runs,
        keyspaces,
        after,
        edit.history() == null ? history : history.apply(edit.history()));
  }
}
