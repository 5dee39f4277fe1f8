package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.util.Delta;
import dev.tegula.internal.util.KeyHash;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Node;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The state of the store that the manifest records. Immutable.
 *
 * @param storeId a random number that sets this store's logs apart from any other's, and seeds its
 *     hashes
 * @param hashed whether the tree is in hash order
 * @param options the options that a store keeps from one open to the next
 * @param names the names of the files
 * @param nextRun above the id of every run that was ever committed
 * @param blobs the blob files, in order of sequence number
 * @param ranges the range tombstones that may still hide something in the tree
 */
public record ManifestState(
    long storeId,
    boolean hashed,
    Map<String, String> options,
    FileNames names,
    FlushPoint flushPoint,
    long nextRun,
    Tree tree,
    List<BlobFileMetadata> blobs,
    RangeTombstones ranges,
    GarbageCounts garbage,
    List<Quarantine> quarantined) {
  public static ManifestState empty(long storeId) {
    Tree tree = Tree.of(List.of());
    return new ManifestState(
        storeId,
        false,
        Map.of(),
        FileNames.PLAIN,
        new FlushPoint(0, 1),
        1,
        tree,
        List.of(),
        RangeTombstones.EMPTY,
        GarbageCounts.NONE,
        List.of());
  }

  public ManifestState withOptions(Map<String, String> stored) {
    return new ManifestState(
        storeId,
        hashed,
        stored,
        names,
        flushPoint,
        nextRun,
        tree,
        blobs,
        ranges,
        garbage,
        quarantined);
  }

  public ManifestState inOrder(boolean byHash) {
    return new ManifestState(
        storeId,
        byHash,
        options,
        names,
        flushPoint,
        nextRun,
        tree,
        blobs,
        ranges,
        garbage,
        quarantined);
  }

  /**
   * Returns this state for a new writer, whose files will have names of their own.
   *
   * @param unflushed the WAL segments that recovery will read
   */
  public ManifestState withWriter(long random, NavigableSet<Long> unflushed) {
    long firstSegment = unflushed.isEmpty() ? flushPoint.firstSegment() : unflushed.last() + 1;
    LongStream files =
        LongStream.concat(
            keptRuns().stream()
                .map(VersionEdit.Placed::run)
                .flatMapToLong(run -> LongStream.of(run.file(), run.summary())),
            blobNumbers(false));
    LongStream segments =
        LongStream.concat(unflushed.stream().mapToLong(Long::longValue), blobNumbers(true));
    // Mixing in the last id keeps ids apart even if a simulation's random numbers repeat.
    long writer = (random + names.writerOf(nextRun) + 1) * KeyHash.GOLDEN | 1;
    FileNames renewed = names.retaining(files, segments).withWriter(writer, nextRun, firstSegment);
    return new ManifestState(
        storeId,
        hashed,
        options,
        renewed,
        flushPoint,
        nextRun,
        tree,
        blobs,
        ranges,
        garbage,
        quarantined);
  }

  private LongStream blobNumbers(boolean logged) {
    return blobs.stream()
        .filter(file -> file.logged() == logged)
        .mapToLong(BlobFileMetadata::number);
  }

  /** Returns the state after an edit. Levels and nodes that it does not touch are shared. */
  public ManifestState apply(VersionEdit edit) {
    int depth = tree.depth();
    long next = nextRun;
    for (VersionEdit.Placed placed : edit.added()) {
      depth = Math.max(depth, placed.level() + 1);
      next = Math.max(next, Math.max(placed.run().id(), placed.run().summary()) + 1);
    }
    for (BlobFileMetadata run : edit.addedBlobs()) {
      next = run.logged() ? next : Math.max(next, run.number() + 1);
    }
    Map<Integer, Set<Run>> removed =
        edit.removed().stream()
            .collect(
                Collectors.groupingBy(run -> tree.levelOf(run).orElseThrow(), Collectors.toSet()));
    List<Level> levels =
        IntStream.range(0, depth)
            .mapToObj(level -> apply(edit, level, removed.getOrDefault(level, Set.of())))
            .toList();
    Tree after = Tree.of(levels);
    FlushPoint flushed = edit.flushPoint() == null ? flushPoint : edit.flushPoint();
    List<Quarantine> damaged = quarantinedAfter(edit);
    RangeTombstones needed =
        ranges
            .with(edit.addedRanges())
            .retaining(
                range ->
                    isNeeded(range, after)
                        || damaged.stream().anyMatch(each -> each.isAffectedBy(range, hashed)));
    return new ManifestState(
        storeId,
        hashed,
        options,
        names,
        flushed,
        next,
        after,
        blobsAfter(edit),
        needed,
        garbage.apply(edit),
        damaged);
  }

  private List<Quarantine> quarantinedAfter(VersionEdit edit) {
    Map<Long, Quarantine> byRun = new TreeMap<>();
    Stream.concat(quarantined.stream(), edit.quarantined().stream())
        .forEach(each -> byRun.put(each.run().id(), each));
    return byRun.values().stream().filter(each -> !each.lost().isEmpty()).toList();
  }

  /** Returns whether a range tombstone may hide an entry. Once false, this stays false. */
  private boolean isNeeded(RangeTombstone range, Tree in) {
    Key from = hashed ? Key.FIRST : Key.of(range.from);
    for (int number = 0; number < in.depth(); number++) {
      Level level = in.level(number);
      for (Node node : level.from(from)) {
        if (!hashed && !range.endsAfter(node.span().first())) {
          break;
        }
        for (Run run : node.runs()) {
          if (RunNotes.sweptUpTo(run) < range.sequence
              && (hashed
                  || (!run.span().last().isBefore(from) && range.endsAfter(run.span().first())))) {
            return true;
          }
        }
      }
    }
    return false;
  }

  private List<BlobFileMetadata> blobsAfter(VersionEdit edit) {
    if (edit.removedBlobs().isEmpty() && edit.addedBlobs().isEmpty()) {
      return blobs;
    }
    Set<BlobFileMetadata> removed = Set.copyOf(edit.removedBlobs());
    return Stream.concat(
            blobs.stream().filter(run -> !removed.contains(run)), edit.addedBlobs().stream())
        .sorted(Comparator.comparingLong(BlobFileMetadata::firstSequence))
        .toList();
  }

  /** Returns the size of the tree and the blob files. */
  public long bytes() {
    return tree.bytes() + blobs.stream().mapToLong(BlobFileMetadata::bytes).sum();
  }

  /** Returns the size of the largest table file or blob file. */
  public long largestFile() {
    return LongStream.concat(
            tree.runs().mapToLong(run -> run.offset() + run.bytes()),
            blobs.stream().mapToLong(BlobFileMetadata::bytes))
        .reduce(0, Math::max);
  }

  /** Returns whether a WAL segment has been kept as a blob file. */
  public boolean keepsSegment(long number) {
    return blobs.stream().anyMatch(run -> run.logged() && run.number() == number);
  }

  private Level apply(VersionEdit edit, int number, Set<Run> removed) {
    Level level = tree.level(number);
    List<Run> added =
        edit.added().stream()
            .filter(placed -> placed.level() == number)
            .map(VersionEdit.Placed::run)
            .toList();
    return removed.isEmpty() && added.isEmpty()
        ? level
        : Level.of(new Delta<>(level, level.runs(), removed, added));
  }

  /** Returns the runs whose files the store keeps: those of the tree, and those in quarantine. */
  public List<VersionEdit.Placed> keptRuns() {
    List<VersionEdit.Placed> kept = runs();
    quarantined.forEach(each -> kept.add(new VersionEdit.Placed(each.level(), each.run())));
    return kept;
  }

  /** Returns every run of the tree, with its level. */
  public List<VersionEdit.Placed> runs() {
    List<VersionEdit.Placed> runs = new ArrayList<>();
    for (int level = 0; level < tree.depth(); level++) {
      for (Run run : tree.level(level).runs()) {
        runs.add(new VersionEdit.Placed(level, run));
      }
    }
    return runs;
  }
}
