package dev.tegula.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Store;
import dev.tegula.spi.StorageProvider;
import dev.tegula.spi.StrategyProvider;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs in this module because it has every strategy and kind of storage. */
class OptionsPageTest {
  @Test
  void listsEveryOption(@TempDir Path folder) throws IOException {
    Set<String> keys = new TreeSet<>();
    try (Store store = Store.open(folder)) {
      keys.addAll(store.options().asMap().keySet());
    }
    ServiceLoader.load(StrategyProvider.class)
        .forEach(provider -> provider.settings().forEach(setting -> keys.add(setting.key())));
    ServiceLoader.load(StorageProvider.class)
        .forEach(provider -> provider.settings().forEach(setting -> keys.add(setting.key())));
    String page = Files.readString(Path.of("../docs/options.md"));
    assertThat(keys)
        .contains("create", "lwc.band", "zone.active")
        .filteredOn(key -> !page.contains("`" + key + "`"))
        .isEmpty();
  }
}
