package dev.tegula.internal.version;

import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobRecord;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.table.format.LargeValues;
import dev.tegula.spi.Run;
import dev.tegula.spi.Tree;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The garbage that one job has counted. Other jobs commit meanwhile, and may replace the files
 * concerned. So this records only changes, which are resolved into {@link GarbageCounts} when the
 * job commits.
 */
public final class GarbageDelta {
  /**
   * The live bytes of a file, whose blobs were in {@code sources} when the counts were {@code
   * basis}.
   */
  private record Measurement(
      BlobFileMetadata file, long live, List<BlobFileMetadata> sources, GarbageCounts basis) {}

  private final List<Measurement> measurements = new ArrayList<>();
  private final Map<BlobFileMetadata, Long> deadBlobs = new HashMap<>();
  private final Map<Run, Long> deadValues = new HashMap<>();
  private long deadInOutputs;
  private boolean inherits;
  private boolean recounts;

  /** Sets the live bytes of a new blob file. */
  public void setLive(BlobFileMetadata file, long live) {
    setLive(file, live, List.of(), GarbageCounts.NONE);
  }

  /**
   * Sets the live bytes of a file, less whatever has died in its sources since they were measured.
   */
  public void setLive(
      BlobFileMetadata file, long live, List<BlobFileMetadata> sources, GarbageCounts basis) {
    measurements.add(new Measurement(file, live, sources, basis));
  }

  /** Counts the blob of an entry in a version as dead. */
  public void addDeadBlob(Version version, int keyLength, BlobHandle handle) {
    version
        .blobs()
        .overlapping(handle.number(), handle.number())
        .ifPresent(
            file ->
                deadBlobs.merge(
                    file.metadata(), BlobRecord.size(keyLength, handle.length()), Long::sum));
  }

  void addDeadBlobs(GarbageDelta other) {
    other.deadBlobs.forEach((file, bytes) -> deadBlobs.merge(file, bytes, Long::sum));
  }

  void addDeadValue(Run run, long bytes) {
    deadValues.merge(run, bytes, Long::sum);
  }

  /** Counts dead values that the job itself writes, for snapshots. */
  public void addDeadInOutputs(long bytes) {
    deadInOutputs += bytes;
  }

  /** Makes the outputs of a merge inherit the dead bytes of its inputs, less what it freed. */
  public void inherit() {
    inherits = true;
  }

  /** Has every blob file measured again, since entries have gone that could not be read. */
  public void recountBlobs() {
    recounts = true;
  }

  /** Returns all the bytes that have been counted as dead. */
  public long deadBytes() {
    return Stream.concat(deadBlobs.values().stream(), deadValues.values().stream())
        .mapToLong(Long::longValue)
        .sum();
  }

  /** Returns the counts that change when an edit of these runs is applied to a version. */
  GarbageCounts resolve(Version current, long flushed, List<Run> removed, List<Run> added) {
    return new GarbageCounts(
        resolveBlobs(current), resolveTables(current, flushed, removed, added));
  }

  private Map<Long, GarbageCounts.BlobUsage> resolveBlobs(Version current) {
    GarbageCounts counts = current.garbage();
    Map<Long, GarbageCounts.BlobUsage> changed = new TreeMap<>();
    if (recounts) {
      counts
          .blobs()
          .forEach(
              (file, usage) -> changed.put(file, new GarbageCounts.BlobUsage(usage.live(), false)));
    }
    for (Measurement measured : measurements) {
      long diedSince =
          measured.sources.stream()
              .mapToLong(file -> measured.basis.usageOf(file).live() - counts.usageOf(file).live())
              .sum();
      changed.put(
          measured.file.firstSequence(),
          new GarbageCounts.BlobUsage(measured.live - diedSince, true));
    }
    deadBlobs.forEach(
        (counted, bytes) ->
            current
                .blobs()
                .overlapping(counted.firstSequence(), counted.lastSequence())
                .map(BlobFile::metadata)
                .ifPresent(
                    file ->
                        changed.compute(
                            file.firstSequence(),
                            (key, usage) ->
                                (usage == null ? counts.usageOf(file) : usage).minus(bytes))));
    return changed;
  }

  private Map<Long, GarbageCounts.DeadBytes> resolveTables(
      Version current, long flushed, List<Run> removed, List<Run> added) {
    GarbageCounts counts = current.garbage();
    Map<Run, Long> gains = new HashMap<>();
    deadValues.forEach((run, bytes) -> spread(bytes, successorsOf(run, current.tree()), gains));
    spread(deadInOutputs, added, gains);
    if (inherits) {
      long dead = removed.stream().mapToLong(run -> counts.deadIn(run).bytes()).sum();
      spread(dead - Math.max(0, bytesOf(removed) - bytesOf(added)), added, gains);
    }

    Map<Long, GarbageCounts.DeadBytes> changed = new TreeMap<>();
    gains.forEach(
        (run, bytes) -> {
          GarbageCounts.DeadBytes before = counts.deadIn(run);
          boolean wasWorthwhile = before.bytes() >= GarbageCounts.WORTHWHILE * run.bytes();
          changed.put(
              run.id(),
              new GarbageCounts.DeadBytes(
                  Math.min(run.bytes(), before.bytes() + bytes),
                  wasWorthwhile ? before.sequence() : flushed));
        });
    return changed;
  }

  /** Returns a run if it is still in the tree, or else those that it may have been merged into. */
  private static List<Run> successorsOf(Run run, Tree tree) {
    if (tree.levelOf(run).isPresent()) {
      return List.of(run);
    }
    return tree.runs()
        .filter(
            other ->
                other.id() >= run.id()
                    && other.oldestSequence() <= run.newestSequence()
                    && other.span().overlaps(run.span()))
        .toList();
  }

  /** Divides bytes among the runs that have large values, in proportion to their sizes. */
  private static void spread(long bytes, List<Run> runs, Map<Run, Long> gains) {
    List<Run> large =
        runs.stream()
            .filter(run -> RunNotes.of(run).largestInline() >= LargeValues.MIN_SIZE)
            .toList();
    double share = (double) bytes / Math.max(1, bytesOf(large));
    if (bytes > 0) {
      large.forEach(run -> gains.merge(run, (long) (share * run.bytes()), Long::sum));
    }
  }

  private static long bytesOf(List<Run> runs) {
    return runs.stream().mapToLong(Run::bytes).sum();
  }
}
