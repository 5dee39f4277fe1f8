package dev.tegula;

import static dev.tegula.testing.Data.bytes;
import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.entries;
import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.text;
import static dev.tegula.testing.Data.tiny;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.testing.ExpectedErrors;
import dev.tegula.testing.ManualClock;
import dev.tegula.testing.Medium;
import dev.tegula.testing.NoLeaks;
import dev.tegula.testing.SeededScheduler;
import dev.tegula.testing.Seeds;
import dev.tegula.testing.SerialHistory;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import dev.tegula.testing.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@ExtendWith(NoLeaks.class)
class TransactionTest {
  private static final byte[] A = bytes("a");
  private static final byte[] B = bytes("b");
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private final ManualClock clock = new ManualClock();
  @TempDir Path folder;

  private Store open() {
    return Store.open(folder, Options.builder().clock(clock).set("merger", "append").build());
  }

  private static void assertConflicts(Transaction transaction) {
    assertThatExceptionOfType(ConflictException.class).isThrownBy(transaction::commit);
  }

  @Test
  void noUpdateIsLost() {
    try (Store store = open();
        Transaction first = store.begin();
        Transaction second = store.begin()) {
      first.put(A, encode(decode(first.get(A)) + 1));
      second.put(A, encode(decode(second.get(A)) + 10));
      first.commit();
      assertConflicts(second);
      assertThat(decode(store.get(A))).isOne();
      assertThat(store.stats().conflicts()).isOne();
    }
  }

  @Test
  void thereIsNoWriteSkew() {
    try (Store store = open()) {
      Keyspace other = store.keyspace("other");
      store.write(new WriteBatch().put(A, A).put(other, B, B));
      try (Transaction first = store.begin();
          Transaction second = store.begin()) {
        assertThat(first.in(other).get(B)).isNotNull();
        assertThat(second.get(A)).isNotNull();
        first.delete(A);
        second.in(other).delete(B);
        first.commit();
        assertConflicts(second);
      }
      assertThat(other.get(B)).isEqualTo(B);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "put, false",
    "put, true",
    "merge, false",
    "load, false",
    "transaction, false",
    "transaction, true"
  })
  void thereAreNoPhantoms(String write, boolean compacts) {
    byte[] booking = bytes("room1/ada");
    try (Store store = open();
        Transaction transaction = store.begin()) {
      assertThat(entries(transaction.scan(KeyRange.prefix(bytes("room1/"))))).isEmpty();
      transaction.put(bytes("room1/grace"), A);
      switch (write) {
        case "put" -> store.put(booking, A);
        case "merge" -> store.merge(booking, A);
        case "load" -> store.load(List.of(Map.entry(booking, A)).iterator());
        default -> store.transact(other -> other.update(booking, old -> A));
      }
      if (compacts) {
        store.delete(booking);
        store.compact();
      }
      assertConflicts(transaction);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void whatWasNotReadCausesNoConflict(boolean flushes) {
    try (Store store = open()) {
      IntStream.range(0, 10).forEach(i -> store.put(key(10L * i), A));
      try (Transaction transaction = store.begin();
          Cursor cursor = transaction.scan(KeyRange.atLeast(key(20)))) {
        assertThat(List.of(cursor.next(), cursor.next())).containsOnly(true);
        transaction.put(A, A);
        assertThat(transaction.get(A)).isEqualTo(A);
        transaction.merge(B, A);
        Stream.of(key(19), key(31), A, B).forEach(key -> store.put(key, B));
        store.deleteRange(KeyRange.between(key(31), key(99)));
        store.keyspace("other").put(key(25), B);
        IntStream.range(1000, 20_000).forEach(i -> store.put(key(i), B));
        if (flushes) {
          store.flush();
        }
        transaction.commit();
      }
      assertThat(text(store.get(B))).isEqualTo("ba");
    }
  }

  @Test
  void oneThatOnlyReadsAlwaysCommits() {
    try (Store store = open();
        Transaction transaction = store.begin()) {
      assertThat(transaction.get(A)).isNull();
      store.put(A, A);
      assertThat(transaction.get(A)).isNull();
      transaction.commit();
    }
  }

  @Test
  void aValueThatHasExpiredByTheCommitIsAConflict() {
    try (Store store = open()) {
      store.put(A, A, MINUTE);
      try (Transaction transaction = store.begin()) {
        transaction.put(B, transaction.get(A));
        clock.advance(MINUTE);
        assertConflicts(transaction);
      }
    }
  }

  @Test
  void theSerialCheckFailsWithoutValidation() {
    ExpectedErrors.ofInjectedFaults(
        () ->
            Seeds.once(
                seed ->
                    assertThatExceptionOfType(AssertionError.class)
                        .isThrownBy(
                            () ->
                                LongStream.range(seed, seed + 20)
                                    .forEach(
                                        each ->
                                            new SerialHistory(
                                                    each,
                                                    Map.of(),
                                                    Medium.DIRECTORY,
                                                    transaction -> transaction.state.forgetReads())
                                                .run(100)))
                        .withMessageContaining("against the serial order")));
  }

  @Test
  void validationReadsNoTableUnderTheCommitLock() {
    SimulatedDisk disk = new SimulatedDisk();
    try (Store store =
            Simulation.open(disk.storage(), Options.builder().readMode("positional").build());
        Transaction transaction = store.begin()) {
      assertThat(transaction.get(key(5))).isNull();
      assertThat(entries(transaction.scan(KeyRange.between(key(2), key(4))))).isEmpty();
      transaction.put(A, A);
      store.write(new WriteBatch().put(key(1), A).put(key(9), A));
      store.flush();
      AtomicInteger reads = new AtomicInteger();
      disk.observe(
          (operation, name) -> {
            if (name.endsWith(".table")) {
              reads.incrementAndGet();
              store.engine.pipeline.refuseReentry(); // This throws under the commit lock.
            }
          });
      transaction.commit();
      disk.observe((operation, name) -> {});
      assertThat(reads).hasPositiveValue();
    }
  }

  @Test
  void aFunctionThatThrowsWritesNothing() {
    try (Store store = open()) {
      assertThatExceptionOfType(ArithmeticException.class)
          .isThrownBy(
              () ->
                  store.transact(
                      transaction -> {
                        transaction.put(A, A);
                        throw new ArithmeticException();
                      }));
      assertThat(store.get(A)).isNull();
      assertThat(store.stats().snapshots()).isZero();
    }
  }

  @Test
  void aFunctionMayWriteOnlyThroughItsTransaction() {
    try (Store store = open()) {
      Stream.<Consumer<Transaction>>of(
              transaction -> store.put(B, B),
              transaction -> store.merge(B, B),
              transaction -> store.transact(inner -> inner.get(B)),
              transaction -> store.flush(),
              Transaction::commit)
          .forEach(
              misuse ->
                  assertThatIllegalStateException()
                      .isThrownBy(
                          () ->
                              store.transact(
                                  transaction -> {
                                    transaction.put(A, A);
                                    misuse.accept(transaction);
                                    return null;
                                  }))
                      .withMessageContaining("transact"));
      assertThat(entries(store.scanUnordered())).isEmpty();
    }
  }

  @Test
  void oneThatHasEndedRefusesEveryCall() {
    try (Store store = open()) {
      Transaction transaction = store.begin();
      StoreWriter view = transaction.in(store.keyspace("other"));
      Cursor cursor = view.scanUnordered();
      transaction.put(A, A);
      transaction.close();
      Stream.<ThrowableAssert.ThrowingCallable>of(
              transaction::commit,
              () -> view.get(A),
              () -> view.put(A, A),
              view::scanUnordered,
              cursor::next)
          .forEach(call -> assertThatIllegalStateException().isThrownBy(call));
      assertThat(store.get(A)).isNull();
      assertThat(List.of(store.stats().snapshots(), store.stats().cursors())).containsOnly(0);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void oneThatUsedADroppedKeyspaceWritesNothing(boolean wrote) {
    try (Store store = open();
        Transaction transaction = store.begin()) {
      transaction.in(store.keyspace("other")).compareAndSet(A, wrote ? null : B, A);
      transaction.put(A, A);
      store.dropKeyspace("other");
      assertThatIllegalStateException()
          .isThrownBy(transaction::commit)
          .withMessageContaining("dropped");
      assertThat(store.get(A)).isNull();
    }
  }

  @Test
  void aSlowFunctionIsNotStarvedByPlainWrites() {
    AtomicBoolean done = new AtomicBoolean();
    try (Store store = open()) {
      Threads.race(
          3,
          thread -> {
            for (long i = 0; thread > 0 && !done.get(); i++) {
              store.put(A, encode(i));
            }
            try {
              for (int i = 0; thread == 0 && i < 3; i++) {
                store.transact(
                    transaction -> {
                      transaction.merge(B, encode(decode(transaction.get(A))));
                      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(25));
                      return null;
                    });
              }
            } finally {
              done.set(true);
            }
          });
      assertThat(store.get(B)).hasSize(3 * Long.BYTES);
    }
  }

  @Test
  void aFunctionMayWaitForAnotherThreadsWrite() {
    AtomicInteger runs = new AtomicInteger();
    try (Store store = open()) {
      store.transact(
          transaction -> {
            transaction.put(B, encode(decode(transaction.get(A))));
            int run = runs.incrementAndGet();
            Threads.race(1, thread -> store.put(run < 7 ? A : key(run), encode(run)));
            return null;
          });
      assertThat(decode(store.get(B))).isEqualTo(6);
    }
  }

  @Test
  void aLostOneIsReleasedAndReported() {
    SeededScheduler scheduler = new SeededScheduler(0, () -> {});
    try (Store store = Stores.open(new SimulatedDisk().storage(), scheduler, tiny())) {
      StoreWriter kept = store.begin().in(store);
      store.begin().put(A, A);
      while (store.stats().leaks() == 0) {
        System.gc();
        scheduler.runFor(Duration.ofSeconds(2));
      }
      assertThat(store.stats().snapshots()).isOne();
      assertThat(kept.get(A)).isNull();
    }
  }

  @Test
  void leasesAndRateLimitsExpire() {
    try (Store store = open()) {
      TypedStore<String, Long> leases =
          store.withDurability(Durability.SYNC).typed(Codec.strings(), Codec.longs());
      assertThat(leases.compareAndSetExpiring("leader", null, 1L, MINUTE)).isTrue();
      assertThat(leases.compareAndSetExpiring("leader", null, 2L, MINUTE)).isFalse();
      for (int i = 0; i < 6; i++) {
        assertThat(leases.compareAndSetExpiring("leader", 1L, 1L, MINUTE)).isTrue();
        assertThat(leases.updateExpiring("calls", MINUTE, old -> old == null ? 1 : old + 1))
            .isEqualTo(i % 2 + 1);
        clock.advance(Duration.ofSeconds(40));
      }
      clock.advance(MINUTE);
      assertThat(leases.compareAndSetExpiring("leader", null, 2L, MINUTE)).isTrue();
    }
  }

  @Test
  void aCursorThatIsLeftOpenIsClosedOnlyByItsTransaction() {
    SeededScheduler scheduler = new SeededScheduler(0, () -> {});
    try (Store store = Stores.open(new SimulatedDisk().storage(), scheduler, tiny());
        Transaction transaction = store.begin()) {
      assertThat(transaction.scan(KeyRange.all()).next()).isFalse();
      for (int i = 0; i < 3; i++) {
        System.gc();
        scheduler.runFor(Duration.ofSeconds(2));
      }
      assertThat(store.stats().leaks()).isZero();
      store.put(A, A);
      transaction.put(B, B);
      assertConflicts(transaction);
    }
  }

  @Test
  void theTimeToLiveOfItsOwnOperandCausesNoConflict() {
    try (Store store = open();
        Transaction transaction = store.begin()) {
      transaction.merge(A, A, MINUTE);
      assertThat(transaction.get(A)).isEqualTo(A);
      clock.advance(MINUTE);
      transaction.commit();
      assertThat(store.get(A)).isEqualTo(A);
    }
  }

  @Test
  void aTimeToLiveStartsAtTheCommitThoughTheValueIsUpdated() {
    try (Store store = open();
        Transaction transaction = store.begin()) {
      transaction.put(A, A, MINUTE);
      transaction.update(A, old -> B);
      try (Cursor cursor = transaction.scanUnordered()) {
        assertThat(cursor.next()).isTrue();
        assertThat(cursor.expiry()).contains(clock.instant().plus(MINUTE));
      }
      clock.advance(MINUTE);
      transaction.commit();
      assertThat(store.get(A)).isEqualTo(B);
    }
  }

  @Test
  void aLongScanDoesNotConflictWithManyWritesToOtherKeys() {
    AtomicBoolean done = new AtomicBoolean();
    try (Store store = open()) {
      IntStream.range(0, 200_000).forEach(i -> store.put(bytes("r" + i), A));
      Threads.race(
          2,
          thread -> {
            while (thread > 0 && !done.get()) {
              store.put(A, A);
            }
            try {
              for (int i = 0; thread == 0 && i < 3; i++) {
                try (Transaction transaction = store.begin()) {
                  assertThat(entries(transaction.scan(KeyRange.prefix(bytes("r"))))).isNotEmpty();
                  transaction.put(B, B);
                  transaction.commit();
                }
              }
            } finally {
              done.set(true);
            }
          });
    }
  }

  @Test
  void aLeaseThatExpiresBeforeItsRenewalIsWrittenIsNotRenewed() {
    AtomicReference<Runnable> onRead = new AtomicReference<>(() -> {});
    InstantSource hooked =
        () -> {
          Instant now = clock.instant();
          onRead.getAndSet(() -> {}).run();
          return now;
        };
    try (Store store =
        Simulation.open(new SimulatedDisk().storage(), Options.builder().clock(hooked).build())) {
      store.put(A, A, MINUTE);
      onRead.set(
          () -> {
            clock.advance(MINUTE);
            assertThat(store.get(A)).isNull();
          });
      assertThat(store.compareAndSetExpiring(A, A, A, MINUTE)).isFalse();
    }
  }
}
