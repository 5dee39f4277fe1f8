package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tegula.testing.Jvm;
import dev.tegula.testing.Overflows;
import dev.tegula.testing.SimulatedDisk;
import dev.tegula.testing.Simulation;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A writer whose stack overflows must leave no lock held and lose no acknowledged write. */
class StackOverflowTest {
  private static final int KEYS = 3000;

  /** The ways into the commit pipeline, each of which stores a key as its own value. */
  enum Call {
    PUT,
    BATCH,
    UPDATE,
    COMPARE_AND_SET;

    void write(Store store, byte[] key) {
      switch (this) {
        case PUT -> store.put(key, key);
        case BATCH -> store.write(new WriteBatch().put(key, key));
        case UPDATE -> store.update(key, old -> key);
        case COMPARE_AND_SET -> store.compareAndSet(key, null, key);
      }
    }
  }

  @TempDir Path root;

  /**
   * Whether a real overflow strikes inside an unlock depends on what the JIT has compiled, so this
   * test injects one. Taking each lock once more leaves it held after its {@code finally} block,
   * just as an unlock that overflowed would.
   */
  @ParameterizedTest
  @EnumSource
  void anOverflowWhileUnlockingLeavesNoLockHeld(Call call) throws ReflectiveOperationException {
    SimulatedDisk disk = new SimulatedDisk();
    Options options = Options.builder().durability(Durability.LOGGED).build();
    try (Store store = Simulation.open(disk.storage(), options)) {
      call.write(store, key(0));
      Object pipeline = store.engine.pipeline;
      ReentrantLock commitLock = (ReentrantLock) field(pipeline, "lock");
      ReentrantLock walLock = (ReentrantLock) field(field(pipeline, "wal"), "lock");
      StackOverflowError overflow = new StackOverflowError();
      disk.observe(
          (operation, name) -> {
            if (walLock.isHeldByCurrentThread()) {
              commitLock.lock();
              walLock.lock();
              throw overflow;
            }
          });

      assertThatThrownBy(() -> call.write(store, key(1))).isSameAs(overflow);

      disk.observe((operation, name) -> {});
      assertThat(commitLock.isLocked()).as("the commit lock is held").isFalse();
      assertThat(walLock.isLocked()).as("the WAL's lock is held").isFalse();
      assertThatThrownBy(() -> call.write(store, key(2)))
          .isInstanceOf(StoreException.class)
          .hasMessageContaining("reopen");
    }
    try (Store store = Simulation.open(disk.storage(), options)) {
      assertThat(store.get(key(0))).isEqualTo(key(0));
    }
  }

  private static Object field(Object owner, String name) throws ReflectiveOperationException {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  @ParameterizedTest
  @EnumSource(names = {"PUT", "UPDATE"})
  void aRealOverflowCostsAtMostAReopen(Call call) throws InterruptedException {
    for (int round = 0; round < 10; round++) {
      AtomicInteger acknowledged = new AtomicInteger();
      Path folder = root.resolve("store" + round);
      try (Store store = Store.open(folder)) {
        IntStream.range(0, KEYS).forEach(i -> store.put(key(i), value(i, 100)));
        Thread diver =
            new Thread(
                null, () -> dive(store, call, acknowledged), "diver", (200 + 3L * round) << 10);
        diver.start();
        diver.join();
        Throwable refusal = catchThrowable(() -> store.put(key(0), value(0, 100)));
        if (refusal != null) {
          assertThat(refusal).isInstanceOf(StoreException.class).hasMessageContaining("reopen");
        }
      }
      try (Store store = Store.open(folder)) {
        assertThat(acknowledged.get()).isPositive();
        IntStream.range(0, acknowledged.get())
            .forEach(i -> assertThat(store.get(key(KEYS + i))).isNotNull());
      }
    }
  }

  @SuppressWarnings("InfiniteRecursion")
  private static void dive(Store store, Call call, AtomicInteger acknowledged) {
    try {
      call.write(store, key(KEYS + acknowledged.get()));
      acknowledged.incrementAndGet();
      dive(store, call, acknowledged);
    } catch (StackOverflowError | StoreException e) {
      // The end of the stack is what this test came for.
    }
  }

  /** The reads, each of which pins a read state that closing waits for. */
  enum Read {
    GET,
    GET_INTO_BUFFER,
    GET_ALL,
    UPDATE,
    SCAN,
    STEP;

    void from(Store store, Cursor cursor, byte[] key) {
      switch (this) {
        case GET -> store.get(key);
        case GET_INTO_BUFFER -> store.get(key, ByteBuffer.allocate(100));
        case GET_ALL -> store.getAll(List.of(key));
        case UPDATE -> store.compareAndSet(key, key, key);
        case SCAN -> store.scan(KeyRange.all()).close();
        case STEP -> {
          cursor.seek(key);
          if (cursor.next()) {
            cursor.value();
          }
        }
      }
    }
  }

  /**
   * Dropping a pin needs more stack than taking it did only if it has been deoptimized, which these
   * flags imitate.
   */
  @Test
  @Tag("platform")
  void anOverflowInAReadDoesNotKeepTheStoreFromClosing() throws Exception {
    Jvm jvm =
        Jvm.current(
            "-Xbatch",
            "-XX:CompileCommand=quiet",
            "-XX:CompileCommand=exclude,*.ReadStates::unpin",
            "-XX:CompileCommand=exclude,*.ScanCursor::leave");
    Jvm.Outcome outcome = jvm.run(StackOverflowTest.class, root);
    assertThat(outcome.out().lines())
        .as(outcome.err())
        .containsExactlyElementsOf(Stream.of(Read.values()).map(read -> read + " closed").toList());
  }

  public static void main(String[] arguments) throws InterruptedException {
    byte[] key = key(0);
    for (Read read : Read.values()) {
      Store store = Store.open(Path.of(arguments[0], read.name()));
      store.put(key, value(0, 100));
      Cursor cursor = store.scan(KeyRange.all());
      IntStream.range(0, 30_000).forEach(i -> read.from(store, cursor, key));
      Overflows.during(step -> read.from(store, cursor, key));
      Thread closer = new Thread(store::close);
      closer.setDaemon(true);
      closer.start();
      closer.join(30_000);
      System.out.println(read + (closer.isAlive() ? " hangs" : " closed"));
    }
    Runtime.getRuntime().halt(0);
  }
}
