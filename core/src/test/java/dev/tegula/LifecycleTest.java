package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tegula.testing.Folders;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.Threads;
import dev.tegula.testing.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that race with closing, interrupts, and what closing gives back. */
class LifecycleTest {
  private static final int KEYS = 3000;

  @TempDir Path root;

  private static void fill(Store store) {
    IntStream.range(0, KEYS).map(i -> i * 7 % KEYS).forEach(i -> store.put(key(i), value(i, 100)));
  }

  private static void use(Store store, int thread, int i) {
    switch (thread) {
      case 0 -> store.put(key(i), value(i, 100));
      case 1 -> assertThat(store.get(key(i))).isEqualTo(value(i, 100));
      default -> {
        try (Cursor cursor =
            thread == 2
                ? store.scan(KeyRange.atLeast(key(i)))
                : store.scanReverse(KeyRange.below(key(i)))) {
          for (int n = thread == 2 ? i : i - 1; cursor.next(); n += thread == 2 ? 1 : -1) {
            assertThat(cursor.value()).isEqualTo(value(n, 100));
          }
        }
      }
    }
  }

  @Test
  void closingAmidOtherCallsGivesRightDataOrAnIllegalState() {
    try (Store store = Store.open(root, tiny())) {
      fill(store);
    }
    Seeds.spend(
        100,
        "closes",
        seed -> {
          Store store =
              Store.open(root, tiny("read.mode", seed % 4 == 0 ? "positional" : "mapped"));
          Threads.race(
              6,
              thread -> {
                Random random = new Random(seed * 6 + thread);
                if (thread >= 4) {
                  Thread.sleep(random.nextInt(40));
                  store.close();
                  return;
                }
                assertThatThrownBy(() -> random.ints(0, KEYS).forEach(i -> use(store, thread, i)))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
              });
          return 1;
        });
  }

  @Test
  void anInterruptHarmsNoOneAndItsFlagSurvives() {
    AtomicReference<Thread> victim = new AtomicReference<>();
    CountDownLatch working = new CountDownLatch(4);
    try (Store store = Store.open(root, tiny("read.mode", "positional"))) {
      fill(store);
      Threads.race(
          5,
          thread -> {
            try {
              while (thread == 4 && !working.await(1, TimeUnit.MILLISECONDS)) {
                Optional.ofNullable(victim.get()).ifPresent(Thread::interrupt);
              }
              victim.compareAndSet(null, thread == 0 ? Thread.currentThread() : null);
              for (int i = 0; thread < 4 && i < 300; i++) {
                boolean interrupted = Thread.currentThread().isInterrupted();
                store.write(
                    new WriteBatch().put(key(i), value(i, 100)).put(new byte[0], value(i, 500)),
                    Durability.SYNC);
                use(store, i % 2, i);
                assertThat(Thread.interrupted() || !interrupted).isTrue();
              }
            } finally {
              working.countDown();
            }
          });
      assertThat(store.get(new byte[0])).isEqualTo(value(299, 500));
    }
  }

  @Test
  void aStoreLivesItsWholeLifeWithTheFlagSet() {
    Thread.currentThread().interrupt();
    try {
      try (Store store = Store.open(root, tiny())) {
        fill(store);
        store.sync();
        store.compact();
      }
      try (Store store = Store.open(root)) {
        use(store, 2, 0);
      }
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"mapped", "positional"})
  void closingReturnsEverythingThoughCursorsAreLeftOpen(String mode) throws IOException {
    assumeTrue(Usage.isKnown());
    Store store = Store.open(root, tiny("read.mode", mode));
    fill(store);
    store.scan(KeyRange.all()).next();
    store.snapshot();
    fill(store);
    assertThat(Usage.of(root).descriptors()).isPositive();

    store.close();

    assertThat(Usage.of(root)).isEqualTo(new Usage(0, 0));
  }

  @Test
  void aFailedOpenHoldsNothingAndChangesNothing() throws IOException {
    assumeTrue(Usage.isKnown());
    try (Store store = Store.open(root, tiny())) {
      fill(store);
    }
    Folders.flipByte(root.resolve("tegula.manifest"), 3);
    Map<String, String> before = Folders.fingerprint(root);

    for (int i = 0; i < 1000; i++) {
      assertThatThrownBy(() -> Store.open(root))
          .isInstanceOf(CorruptionException.class)
          .hasMessageContaining("offset 0");
    }

    assertThat(Usage.of(root)).isEqualTo(new Usage(0, 0));
    assertThat(Folders.fingerprint(root)).isEqualTo(before);
    Folders.flipByte(root.resolve("tegula.manifest"), 3);
    try (Store store = Store.open(root)) {
      use(store, 2, 0);
    }
  }
}
