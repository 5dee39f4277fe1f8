package dev.tegula.internal.background;

import dev.tegula.CorruptionException;
import dev.tegula.Stats;
import dev.tegula.internal.blob.BlobFile;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.blob.BlobFileWriter;
import dev.tegula.internal.key.BlobHandle;
import dev.tegula.internal.key.Visibility;
import dev.tegula.internal.version.Version;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Replaces some value files by one that holds what is still needed of them. No key is written, so
 * no write can be lost or undone by it. Liveness follows the rule of a {@link BlobLiveness}.
 */
record BlobRewriteJob(
    Workshop shop,
    List<BlobFileMetadata> victims,
    BlobLiveness survey,
    Consumer<BlobFileMetadata> onDamage) {
  void run(LongConsumer used) {
    shop.readStates()
        .pinning(
            readState -> {
              run(readState.version(), shop.snapshots().over(readState.version()), used);
              return true;
            });
  }

  private void run(Version version, Visibility visibility, LongConsumer used) {
    try (PendingEdit change = shop.versions().begin()) {
      victims.forEach(
          run ->
              change.removedBlobs.add(
                  version.values().files().get(version.values().indexOf(run.firstSequence()))));
      change.pack(
          shop.counters().writesOf(Stats.Cause.RELOCATION).andThen(used),
          blobWriter -> {
            for (BlobFile file : change.removedBlobs) {
              if (survey.liveIn(file.run()) > 0) {
                copy(file, version, visibility, blobWriter);
              }
            }
          });
      shop.versions().commit(change);
    }
  }

  private void copy(
      BlobFile file, Version version, Visibility visibility, BlobFileWriter blobWriter) {
    try {
      file.forEachKey(
          (sequence, key) -> copyIfLive(file, sequence, key, version, visibility, blobWriter));
    } catch (CorruptionException e) {
      onDamage.accept(file.run());
      throw e;
    }
  }

  private void copyIfLive(
      BlobFile file,
      long sequence,
      byte[] key,
      Version version,
      Visibility visibility,
      BlobFileWriter blobWriter) {
    if (shop.background().isClosing()) {
      throw new CancellationException();
    }
    BlobHandle handle = version.liveBlob(key, sequence, visibility);
    if (handle != null) {
      blobWriter.add(sequence, key, file.read(key, handle));
    }
  }
}
