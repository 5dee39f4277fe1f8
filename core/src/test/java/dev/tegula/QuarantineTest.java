package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tegula.internal.tools.Salvage;
import dev.tegula.testing.Data;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A store whose compaction has met a damaged block. */
@ExtendWith(NoLeaks.class)
class QuarantineTest {
  private static final int KEYS = 2000;
  private static final Pattern RANGE = Pattern.compile("keys from 0x(\\w+) to before 0x(\\w+)");

  @TempDir Path root;
  private Path folder;
  private Path damaged;

  /** Damages the newer of two tables that have the same keys, and has them merged. */
  @BeforeEach
  void damage() throws IOException {
    folder = root.resolve("store");
    try (Store store = Store.open(folder)) {
      for (int generation = 0; generation < 2; generation++) {
        int seed = generation * KEYS;
        IntStream.range(0, KEYS).forEach(i -> store.put(key(i), value(seed + i, 100)));
        store.flush();
      }
    }
    damaged = Folders.files(folder, ".table").get(1);
    Folders.flipByte(damaged, Files.size(damaged) / 2);
    ExpectedErrors.ofDamage(
        () -> {
          try (Store store = Store.open(folder)) {
            store.compact();
          }
        });
  }

  /** Returns the keys that throw, having checked all the others. */
  private static List<Integer> lostKeys(StoreReader store) {
    List<Integer> lost = new ArrayList<>();
    for (int i = 0; i < KEYS; i++) {
      try {
        assertThat(store.get(key(i))).isEqualTo(value(KEYS + i, 100));
      } catch (CorruptionException e) {
        lost.add(i);
      }
    }
    return lost;
  }

  private static KeyRange rangeIn(String message) {
    Matcher range = RANGE.matcher(message);
    assertThat(range.find()).as(message).isTrue();
    return KeyRange.between(
        HexFormat.of().parseHex(range.group(1)), HexFormat.of().parseHex(range.group(2)));
  }

  @Test
  void onlyTheKeysOfOneBlockThrowUntilTheyAreWritten() {
    MeterRegistry registry = new SimpleMeterRegistry();
    try (Store store = Store.open(folder, Options.builder().meterRegistry(registry).build())) {
      List<Integer> lost = lostKeys(store);
      assertThat(lost).hasSizeBetween(20, 40);
      assertThat(store.stats().damagedFiles()).isOne();
      assertThat(registry.get("tegula.damaged.files").gauge().value()).isOne();
      assertThatThrownBy(store::verify)
          .isInstanceOf(CorruptionException.class)
          .hasMessageContainingAll(damaged.getFileName().toString(), "tegula salvage");

      store.put(key(lost.get(0)), key(0));
      store.delete(key(lost.get(1)));
      store.deleteRange(KeyRange.prefix(key(lost.get(2))));
      for (int round = 0; round < 2; round++) {
        assertThat(store.get(key(lost.get(0)))).isEqualTo(key(0));
        assertThat(store.get(key(lost.get(1)))).isNull();
        assertThat(store.get(key(lost.get(2)))).isNull();
        assertThatThrownBy(() -> store.get(key(lost.get(3))))
            .isInstanceOf(CorruptionException.class);
        store.compact();
      }
    }
  }

  @Test
  void scansStopAtTheLostRangeUntilItIsDeleted() {
    try (Store store = Store.open(folder)) {
      List<Integer> lost = lostKeys(store);
      int first = lost.get(0);
      assertThat(Data.entries(store.scan(KeyRange.below(key(first - 1))))).hasSize(first - 1);
      assertThatThrownBy(() -> Data.entries(store.scanReverse(KeyRange.all())))
          .isInstanceOf(CorruptionException.class);
      KeyRange range =
          rangeIn(catchThrowable(() -> Data.entries(store.scan(KeyRange.all()))).getMessage());

      try (Snapshot before = store.snapshot()) {
        store.deleteRange(range);
        assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(KEYS - lost.size());
        store.compact();
        assertThat(lostKeys(before)).isEqualTo(lost);
      }
      store.compact();
      store.verify();
      assertThat(store.stats().damagedFiles()).isZero();
      assertThat(damaged).doesNotExist();
      assertThat(Data.entries(store.scan(KeyRange.all()))).hasSize(KEYS - lost.size());
    }
  }

  @Test
  void aCheckpointKnowsWhatIsLostEvenWithoutTheFile() throws IOException {
    List<Integer> lost;
    try (Store store = Store.open(folder)) {
      lost = lostKeys(store);
    }
    Files.delete(damaged);
    try (Store store = Store.open(folder)) {
      store.checkpoint(root.resolve("copy"));
    }
    try (Store copy = Store.open(root.resolve("copy"))) {
      assertThat(lostKeys(copy)).containsAll(lost).hasSizeLessThan(lost.size() + 2);
    }
  }

  @Test
  void salvageNamesTheBlockAndRevivesNothingElse() throws IOException {
    KeyRange range;
    try (Store store = Store.open(folder)) {
      range = rangeIn(catchThrowable(store::verify).getMessage());
      store.delete(key(0));
      store.compact();
    }
    Salvage salvage =
        Salvage.run(folder, Map.of(), root.resolve("saved"), Map.of(), root.resolve("scratch"));
    assertThat(salvage.losses())
        .singleElement()
        .satisfies(loss -> assertThat(rangeIn(loss)).isEqualTo(range));
    try (Store saved = Store.open(root.resolve("saved"))) {
      assertThat(saved.get(key(0))).isNull();
    }
  }

  @Test
  void valuesThatADamagedTableHidAreCollectedOnceItHasGone() throws IOException {
    Path other = root.resolve("other");
    try (Store store =
        Store.open(
            other,
            Options.builder()
                .strategy("leveled")
                .set("values.threshold", "1000")
                .set("values.garbage", "80")
                .set("level0.trigger", "3")
                .build())) {
      store.put(key(1), value(1, 5000));
      store.put(key(2), value(2, 5000));
      store.flush();
      store.put(key(1), value(1, 10));
      store.flush();
      store.put(key(1), value(3, 10));
      store.flush();
      store.awaitIdle();
      store.put(key(1), value(2, 10));
      store.flush();
    }
    Folders.flipByte(Folders.files(other, ".table").get(1), 20);
    ExpectedErrors.ofDamage(
        () -> {
          try (Store store = Store.open(other)) {
            store.compact();
            store.deleteRange(KeyRange.between(key(0), key(2)));
            store.compact();

            assertThat(store.get(key(2))).isEqualTo(value(2, 5000));
            assertThat(Stores.state(store).bytes()).isLessThan(2 * 5000);
          }
        });
  }

  @Test
  void aValueThatIsDamagedInTheLogDoesNotStopFlushes() throws IOException {
    Path logs = root.resolve("logs");
    try (Store store =
        Store.open(
            root.resolve("other"),
            Options.builder().valuesThreshold(100).logDirectory(logs).build())) {
      store.put(key(0), key(0));
      store.flush();
      store.put(key(0), value(0, 1000));
      store.put(key(1), value(1, 1000));
      Folders.flipByte(Folders.files(logs, ".log").get(0), 500);
      ExpectedErrors.ofDamage(store::compact);
      assertThatThrownBy(() -> store.get(key(0))).isInstanceOf(CorruptionException.class);
      assertThat(store.get(key(1))).isEqualTo(value(1, 1000));
    }
  }
}
