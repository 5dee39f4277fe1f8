package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.key.RangeTombstone;
import dev.tegula.internal.key.RangeTombstones;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.util.Delta;
import dev.tegula.spi.Key;
import dev.tegula.spi.Level;
import dev.tegula.spi.Node;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The files of one keyspace, as the manifest records them. Immutable.
 *
 * @param blobs the blob files, in order of sequence number
 * @param ranges the range tombstones that may still hide something in the tree
 */
public record TreeState(
    KeyspaceDefinition keyspace,
    Tree tree,
    List<BlobFileMetadata> blobs,
    RangeTombstones ranges,
    GarbageCounts garbage,
    List<Quarantine> quarantined) {
  public static TreeState empty(KeyspaceDefinition keyspace) {
    return new TreeState(
        keyspace,
        Tree.of(List.of()),
        List.of(),
        RangeTombstones.EMPTY,
        GarbageCounts.NONE,
        List.of());
  }

  TreeState with(KeyspaceDefinition changed) {
    return new TreeState(changed, tree, blobs, ranges, garbage, quarantined);
  }

  public boolean hashed() {
    return keyspace.hashed();
  }

  /** Returns the edit that turns an empty state into this one. */
  VersionEdit asEdit() {
    return new VersionEdit(
        List.of(), runs(), List.of(), blobs, ranges.list(), garbage, quarantined);
  }

  /** Returns the state after an edit. Levels and nodes that it does not touch are shared. */
  public TreeState apply(VersionEdit edit) {
    int depth =
        edit.added().stream()
            .mapToInt(placed -> placed.level() + 1)
            .reduce(tree.depth(), Math::max);
    Map<Integer, Set<Run>> removed =
        edit.removed().stream()
            .collect(
                Collectors.groupingBy(run -> tree.levelOf(run).orElseThrow(), Collectors.toSet()));
    Tree after =
        Tree.of(
            IntStream.range(0, depth)
                .mapToObj(level -> apply(edit, level, removed.getOrDefault(level, Set.of())))
                .toList());

    List<Quarantine> damaged = quarantinedAfter(edit);
    RangeTombstones needed =
        ranges
            .with(edit.addedRanges())
            .retaining(
                range ->
                    isNeeded(range, after)
                        || damaged.stream().anyMatch(each -> each.isAffectedBy(range, hashed())));
    return new TreeState(keyspace, after, blobsAfter(edit), needed, garbage.apply(edit), damaged);
  }

  private List<Quarantine> quarantinedAfter(VersionEdit edit) {
    Map<Long, Quarantine> byRun = new TreeMap<>();
    Stream.concat(quarantined.stream(), edit.quarantined().stream())
        .forEach(each -> byRun.put(each.run().id(), each));
    return byRun.values().stream().filter(each -> !each.lost().isEmpty()).toList();
  }

  /** Returns whether a range tombstone may hide an entry. Once false, this stays false. */
  private boolean isNeeded(RangeTombstone range, Tree in) {
    Key from = hashed() ? Key.FIRST : Key.of(range.from);
    for (int number = 0; number < in.depth(); number++) {
      Level level = in.level(number);
      for (Node node : level.from(from)) {
        if (!hashed() && !range.endsAfter(node.span().first())) {
          break;
        }
        for (Run run : node.runs()) {
          if (RunNotes.sweptUpTo(run) < range.sequence
              && (hashed()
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

  public boolean hasOperands() {
    return tree.runs().anyMatch(run -> RunNotes.of(run).operands() > 0);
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
