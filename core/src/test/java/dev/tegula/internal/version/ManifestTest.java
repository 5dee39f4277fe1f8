package dev.tegula.internal.version;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSortedMap;
import dev.tegula.spi.Storage;
import dev.tegula.testing.SimulatedDisk;
import java.util.List;
import org.junit.jupiter.api.Test;

class ManifestTest {
  @Test
  void anEditWhoseKeyspaceWasDroppedLeavesTheManifestReadable() {
    Storage storage = new SimulatedDisk().storage();
    storage.lock();
    ManifestState state = ManifestState.empty(7);
    try (Manifest manifest = new Manifest(storage, bytes -> {})) {
      manifest.rewrite(state);
      manifest.commit(
          state, new ManifestEdit(List.of(), List.of(), ImmutableSortedMap.of(), null, null));
    }
    assertThat(Manifest.read(storage).storeId()).isEqualTo(7);
  }
}
