package dev.tegula.internal.compaction;

import static java.lang.System.Logger.Level.ERROR;

import dev.tegula.CorruptionException;
import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.schedule.SpaceManager;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.version.GarbageCounts;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.TreeVersions;
import dev.tegula.internal.version.Version;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/**
 * Replaces blob files by one that holds their live values. It writes no key, so it cannot lose or
 * undo a concurrent write.
 */
public record BlobRewriter(
    TreeVersions versions,
    ReadStates readStates,
    Snapshots snapshots,
    SpaceManager space,
    Counters counters) {
  /**
   * Why a rewrite would free less of a file than its garbage counts suggest.
   *
   * @param held the size of its blobs that only snapshots or damaged tables may need
   * @param holders the sequence numbers of the snapshots that may see them
   */
  record Obstacle(BlobFileMetadata file, long held, List<Long> holders, boolean damaged) {
    Obstacle withoutHeld() {
      return new Obstacle(file, 0, List.of(), damaged);
    }

    boolean isEmpty() {
      return held == 0 && !damaged;
    }
  }

  /**
   * Measures some files, and rewrites them if that is worthwhile. Otherwise it corrects their
   * counts.
   */
  List<Obstacle> collect(BlobPicker.Choice choice, LongConsumer used, BooleanSupplier cancelled) {
    return readStates.pinning(state -> collect(choice, state.version(), used, cancelled));
  }

  private List<Obstacle> collect(
      BlobPicker.Choice choice, Version version, LongConsumer used, BooleanSupplier cancelled) {
    Visibility visibility = snapshots.over(version);
    List<BlobLiveness> inputs =
        choice.files().stream()
            .map(
                file ->
                    new BlobLiveness(
                        version.blobs().fileOf(file.firstSequence()),
                        version,
                        visibility,
                        cancelled))
            .toList();
    long output = inputs.stream().mapToLong(BlobLiveness::sizeAfterRewrite).sum();
    boolean rewrites =
        output == 0
            || (choice.bytes() - output >= choice.leastGain()
                && output <= Math.min(choice.mostOutput(), space.roomForJobs())
                && inputs.stream().noneMatch(input -> input.damaged));
    try {
      return rewrites ? rewrite(inputs, version, used) : correct(inputs, version);
    } catch (CorruptionException e) {
      Diagnostics.log(ERROR, "A blob file could not be copied.", e);
      inputs.forEach(input -> input.damaged = true);
      return correct(inputs, version);
    }
  }

  private List<Obstacle> rewrite(List<BlobLiveness> inputs, Version version, LongConsumer used) {
    LongConsumer written = counters.writesOf(Stats.Cause.RELOCATION).andThen(used);
    long live = inputs.stream().mapToLong(input -> input.live).sum();
    long held = inputs.stream().mapToLong(input -> input.held).sum();
    List<BlobFileMetadata> sources = inputs.stream().map(input -> input.file.metadata()).toList();
    try (PendingEdit edit = versions.begin()) {
      inputs.forEach(input -> edit.removedBlobs.add(input.file));
      Optional<BlobFileMetadata> output =
          edit.addBlobFile(
              edit.newId(), written, out -> inputs.forEach(input -> input.copyTo(out)));
      output.ifPresent(file -> edit.garbage.setLive(file, live, sources, version.garbage()));
      versions.commit(edit);
      return output.stream()
          .map(file -> new Obstacle(file, held, inputs.get(0).holders(), false))
          .toList();
    }
  }

  private List<Obstacle> correct(List<BlobLiveness> inputs, Version version) {
    GarbageCounts counts = version.garbage();
    List<BlobLiveness> wrong =
        inputs.stream()
            .filter(
                input ->
                    !counts
                        .usageOf(input.file.metadata())
                        .equals(new GarbageCounts.BlobUsage(input.live, true)))
            .toList();
    if (!wrong.isEmpty()) {
      try (PendingEdit edit = versions.begin()) {
        for (BlobLiveness input : wrong) {
          BlobFileMetadata file = input.file.metadata();
          edit.garbage.setLive(file, input.live, List.of(file), counts);
        }
        versions.commit(edit);
      }
    }
    return inputs.stream()
        .map(
            input ->
                new Obstacle(input.file.metadata(), input.held, input.holders(), input.damaged))
        .toList();
  }
}
