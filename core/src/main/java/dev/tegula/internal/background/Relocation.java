package dev.tegula.internal.background;

import dev.tegula.CorruptionException;
import dev.tegula.Stats;
import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.Visibility;
import dev.tegula.internal.manifest.ValueRun;
import dev.tegula.internal.values.Packer;
import dev.tegula.internal.values.ValueFile;
import dev.tegula.internal.view.Stored;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Replaces some value files by one that holds what is still needed of them. No key is written, so
 * no write can be lost or undone by it. Liveness follows the rule of a {@link Survey}.
 */
record Relocation(
    Workshop shop, List<ValueRun> victims, Survey survey, Consumer<ValueRun> onDamage) {
  void run(LongConsumer used) {
    shop.views()
        .pinning(
            view -> {
              run(view.stored(), shop.snapshots().over(view.stored()), used);
              return true;
            });
  }

  private void run(Stored stored, Visibility visibility, LongConsumer used) {
    try (Change change = shop.catalog().begin()) {
      victims.forEach(
          run ->
              change.goneValues.add(
                  stored.values().files().get(stored.values().indexOf(run.firstSequence()))));
      change.pack(
          shop.counters().writesOf(Stats.Cause.RELOCATION).andThen(used),
          packer -> {
            for (ValueFile file : change.goneValues) {
              if (survey.liveIn(file.run()) > 0) {
                copy(file, stored, visibility, packer);
              }
            }
          });
      shop.catalog().commit(change);
    }
  }

  private void copy(ValueFile file, Stored stored, Visibility visibility, Packer packer) {
    try {
      file.forEachKey(
          (sequence, key) -> copyIfLive(file, sequence, key, stored, visibility, packer));
    } catch (CorruptionException e) {
      onDamage.accept(file.run());
      throw e;
    }
  }

  private void copyIfLive(
      ValueFile file,
      long sequence,
      byte[] key,
      Stored stored,
      Visibility visibility,
      Packer packer) {
    if (shop.background().isClosing()) {
      throw new CancellationException();
    }
    Address address = stored.liveAddress(key, sequence, visibility);
    if (address != null) {
      packer.add(sequence, key, file.read(key, address));
    }
  }
}
