package dev.tegula;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
  @ParameterizedTest
  @ValueSource(strings = {"1048576", "1M", "1MB", "1 MiB", "1024k", " 1 mb ", "1048576 B"})
  void readsSizesAsBinary(String size) {
    assertThat(Options.from(Map.of("table.size", size)))
        .isEqualTo(Options.builder().tableSize(1 << 20).build());
  }

  @Test
  void readsChoicesInAnyCase() {
    assertThat(Options.from(Map.of("durability", " Sync ")).asMap())
        .isEqualTo(Map.of("durability", "sync"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          memtabel.size   | 1M         | Did you mean 'memtable.size'?
          strategy        | levelled   | Did you mean 'leveled'?
          strategy        | wisckey    | Add dev.tegula:tegula-compaction
          values.threshold | never     | Or give 'auto' or 'off'
          durability      | synch      | Did you mean 'sync'?
          strategy.change | ture       | Did you mean 'true'?
          table.size      | 1.5M       | such as 1048576
          table.size      | -1         | such as 1048576
          table.size      | 99999999P  | from 1 to 1 GiB
          memtable.count  | 1          | from 2 to 256
          level.growth    | ten        | whole number
          """)
  void explainsWhatIsWrong(String key, String value, String advice) {
    assertThatThrownBy(() -> Options.from(Map.of(key, value)))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(key)
        .hasMessageContaining(advice);
  }

  @Test
  void theOptionsInEffectOpenTheSameStore(@TempDir Path folder) {
    Options inEffect;
    try (Store store = Store.open(folder)) {
      inEffect = store.options();
    }
    try (Store store = Store.open(folder, Options.from(inEffect.asMap()))) {
      assertThat(store.options()).isEqualTo(inEffect);
    }
  }

  @Test
  void theLongestTimeoutCanBeReadBack() {
    Options options = Options.from(Map.of("write.timeout", "999999999s"));

    assertThat(Options.from(options.asMap())).isEqualTo(options);
  }
}
