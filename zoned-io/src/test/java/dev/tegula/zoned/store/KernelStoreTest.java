package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.StoreLockedException;
import dev.tegula.WriteBatch;
import dev.tegula.testing.Kills;
import dev.tegula.testing.NoLeaks;
import dev.tegula.zoned.Drives;
import dev.tegula.zoned.drive.KernelDevices;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A whole store on the kernel's devices: loaded, killed, reopened and verified. */
@ExtendWith(NoLeaks.class)
class KernelStoreTest {
  private static final int KEYS = 800;
  private static final int VALUE = 8000;
  private static final long FIRST = 1_000_000;

  @TempDir Path folder;

  /** Cleaning is eager, since filling even these small devices would take long. */
  @ParameterizedTest
  @CsvSource({"leveled", "wisckey", "lwc", "lsm-trie", "gear", "smrdb"})
  void keepsWhatItWasGiven(String strategy) throws Exception {
    for (KernelDevices.Target target : KernelDevices.targets()) {
      if (target.storage().equals("libzbc")
          && !strategy.equals("leveled")
          && !target.device().equals(KernelDevices.device("ZONED_SCSI_SG"))) {
        continue; // One way through each library is enough for the other strategies.
      }
      Options reach =
          Options.builder().storage(target.storage()).set("libzbc.path", target.library()).build();
      Options options = reach.toBuilder().strategy(strategy).set("zone.gc.free", "85").build();
      Drives.format(target.device(), reach);
      try (Store store = Store.open(target.device(), options)) {
        for (int n = 0; n < 2 * KEYS; n++) {
          store.write(
              new WriteBatch().put(key(FIRST + n * 7919L % KEYS), value(n, VALUE)),
              Durability.BUFFERED);
        }
        store.compact();
        assertThat(store.stats().zoneResets()).isPositive();
        assertThat(store.stats().failures()).isZero();
        assertThatThrownBy(() -> Drives.format(target.device(), reach))
            .isInstanceOf(StoreLockedException.class);
      }
      Kills.round(1, folder.resolve("acknowledged"), target.device(), options);
      Files.delete(folder.resolve("acknowledged"));

      assertThat(Drives.describe(target.device(), reach)).contains("a Tegula store of");
      // The path and the store say which back end to use.
      try (Store store =
          Store.open(target.device(), Options.from(Map.of("libzbc.path", target.library())))) {
        assertThat(store.options().asMap()).containsEntry("storage", target.storage());
        for (int n = KEYS; n < 2 * KEYS; n++) {
          assertThat(store.get(key(FIRST + n * 7919L % KEYS))).isEqualTo(value(n, VALUE));
        }
      }
      System.out.println(strategy + " on " + target + ": loaded, killed and verified");
    }
  }
}
