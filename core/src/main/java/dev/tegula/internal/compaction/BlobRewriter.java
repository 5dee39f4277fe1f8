package dev.tegula.internal.compaction;

import dev.tegula.CorruptionException;
import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.read.Snapshots;
import dev.tegula.internal.version.PendingEdit;
import dev.tegula.internal.version.Version;
import dev.tegula.internal.version.VersionSet;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Measures blob files, and replaces some by one file that holds their live values. It writes no
 * key, so it cannot lose or undo a concurrent write. {@link BlobLiveness} says which are live.
 */
public record BlobRewriter(
    VersionSet versions,
    ReadStates readStates,
    Snapshots snapshots,
    Counters counters,
    BooleanSupplier cancelled) {
  BlobLiveness measure() {
    return readStates.pinning(
        state ->
            BlobLiveness.of(
                state, snapshots.visible(), snapshots.over(state.version()), cancelled));
  }

  void rewrite(
      List<BlobFileMetadata> inputs,
      BlobLiveness liveness,
      LongConsumer used,
      Consumer<BlobFileMetadata> onDamage) {
    LongConsumer written = counters.writesOf(Stats.Cause.RELOCATION).andThen(used);
    readStates.whilePinned(
        state -> {
          Version version = state.version();
          Visibility visibility = snapshots.over(version);
          try (PendingEdit edit = versions.begin()) {
            inputs.forEach(
                input -> edit.removedBlobs.add(version.blobs().fileOf(input.firstSequence())));
            List<BlobFile> live =
                edit.removedBlobs.stream()
                    .filter(file -> liveness.liveIn(file.metadata()) > 0)
                    .toList();
            edit.addBlobFile(
                written,
                out -> live.forEach(file -> copy(file, version, visibility, out, onDamage)));
            versions.commit(edit);
          }
        });
  }

  private void copy(
      BlobFile file,
      Version version,
      Visibility visibility,
      BlobFileWriter out,
      Consumer<BlobFileMetadata> onDamage) {
    try {
      file.forEachKey(
          (number, key) -> {
            if (cancelled.getAsBoolean()) {
              throw new CancellationException();
            }
            BlobHandle handle = version.liveBlob(key, number, visibility);
            if (handle != null) {
              out.add(number, key, file.read(key, handle));
            }
          });
    } catch (CorruptionException e) {
      onDamage.accept(file.metadata());
      throw e;
    }
  }
}
