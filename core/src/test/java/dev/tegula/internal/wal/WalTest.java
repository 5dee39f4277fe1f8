package dev.tegula.internal.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.StoreException;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.Batch;
import dev.tegula.spi.Storage;
import dev.tegula.testing.SimulatedDisk;
import org.junit.jupiter.api.Test;

class WalTest {
  private final SimulatedDisk disk = new SimulatedDisk();
  private boolean failing;
  private int syncs;

  @Test
  void theNumberOfAFailedFrameIsSyncedWhenItIsUsedAgain() {
    disk.observe(
        (operation, name) -> {
          syncs += operation == SimulatedDisk.Operation.SYNC ? 1 : 0;
          if (failing && operation == SimulatedDisk.Operation.FLUSH) {
            throw new StoreException("The flush failed.");
          }
        });
    Batch batch = new Batch();
    batch.add(new byte[] {1}, new byte[] {2});
    try (Storage storage = disk.storage();
        Wal log =
            new Wal(new WalFiles(storage, 7, FileNames.PLAIN), 1, number -> false, written -> {})) {
      storage.lock();
      log.append(1, batch, true);
      failing = true;
      assertThatThrownBy(() -> log.append(2, batch, true)).hasMessage("The flush failed.");
      failing = false;
      log.sync(1);
      log.discard(log.roll(), 1);

      syncs = 0;
      log.append(2, batch, true);
      log.sync(2);

      assertThat(syncs).isEqualTo(1);
    }
  }
}
