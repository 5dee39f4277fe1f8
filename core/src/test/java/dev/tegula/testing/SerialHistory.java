package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tegula.ConflictException;
import dev.tegula.Cursor;
import dev.tegula.Durability;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.StoreException;
import dev.tegula.StoreReader;
import dev.tegula.StoreWriter;
import dev.tegula.Stores;
import dev.tegula.Transaction;
import dev.tegula.WriteBatch;
import dev.tegula.internal.util.ThreadPool;
import dev.tegula.spi.Storage;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Threads run random transactions, batches and loads over a few keys, while storage fails now and
 * then. The commits are then replayed one at a time on a model, and each must read there what it
 * read in the store. Whatever a power cut leaves must pass the same check.
 *
 * <p>Each commit also puts a marker, whose sequence number gives its place in the order. So the
 * store itself says whether a call that failed took effect.
 */
public final class SerialHistory {
  private static final int THREADS = 4;
  private static final int KEYS = 12;
  private static final String MARKER = "marker";
  private static final String ORDERED = "ordered";

  /** A read, which checks a state, or a write, which changes it. */
  private interface Step extends UnaryOperator<State> {}

  private record PowerCut(SimulatedDisk disk, Set<String> synced) {}

  private final long seed;
  private final Medium medium;
  private final Options options;
  private final Consumer<Transaction> beforeCommit;
  private final SimulatedDisk disk = new SimulatedDisk();
  private final AtomicLong serial = new AtomicLong();
  private final AtomicBoolean faultDue = new AtomicBoolean();
  private final Queue<PowerCut> powerCuts = new ConcurrentLinkedQueue<>();

  /** These are by marker. */
  private final Map<String, List<Step>> attempts = new ConcurrentHashMap<>();

  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final Set<String> synced = ConcurrentHashMap.newKeySet();
  private final Set<String> refused = ConcurrentHashMap.newKeySet();

  public SerialHistory(
      long seed, Map<String, String> fixed, Medium medium, Consumer<Transaction> beforeCommit) {
    this.seed = seed;
    this.medium = medium;
    this.beforeCommit = beforeCommit;
    Options.Builder builder = Data.tiny("merger", "append").toBuilder();
    fixed.forEach(builder::set);
    options = builder.build();
  }

  /**
   * Has each thread make that many commits, checks the history, and returns the conflicts in it.
   */
  public long run(int commits) {
    try (Store store = Stores.open(storageOn(disk), new ThreadPool(2).newMember(), options, seed)) {
      store.keyspace(ORDERED, Options.from(Map.of("strategy", "leveled", "merger", "append")));
      disk.observe(this::maybeFail);
      Threads.race(THREADS, thread -> new Client(store, seed * THREADS + thread).run(commits));
      disk.observe((operation, name) -> {});
      check(store, acknowledged);
    }
    for (PowerCut cut : powerCuts) {
      try (Store store = Simulation.open(storageOn(cut.disk), options)) {
        check(store, cut.synced);
      }
    }
    return refused.size();
  }

  private Storage storageOn(SimulatedDisk base) {
    return medium.over(base.storage(), new Random(seed));
  }

  private void maybeFail(SimulatedDisk.Operation operation, String name) {
    if (operation.writes() && faultDue.getAndSet(false)) {
      throw new StoreException("A simulated failure to " + operation + " " + name + ".");
    }
  }

  private void check(Store store, Set<String> promised) {
    State found = State.of(store);
    Map<Long, String> order = new TreeMap<>();
    List<State.Write> markers = new ArrayList<>();
    found
        .keyspaces()
        .forEach(
            (name, contents) -> {
              for (String marker : contents.entries().tailMap(MARKER).keySet()) {
                order.put(
                    Stores.sequenceOf(State.keyspace(store, name), State.raw(marker)), marker);
              }
              markers.add(new State.Erase(name, MARKER, null));
            });
    Set<String> committed = Set.copyOf(order.values());
    assertThat(Sets.difference(promised, committed)).as("commits that were lost").isEmpty();
    assertThat(Sets.intersection(refused, committed))
        .as("refused commits that were kept")
        .isEmpty();

    State state = State.empty();
    for (String marker : order.values()) {
      for (Step step : attempts.get(marker)) {
        state = step.apply(state);
      }
    }
    Promises.requireAmong(List.of(state), found.after(markers));
  }

  /** One thread's calls. */
  private final class Client {
    private final Store store;
    private final Random random;

    /** The attempt in progress. */
    private String marker;

    private List<Step> steps;

    Client(Store store, long seed) {
      this.store = store;
      this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    void run(int commits) {
      for (int made = 0; made < commits; ) {
        try {
          commit(random.nextInt(10) == 0 ? Durability.SYNC : Durability.LOGGED);
          made++;
          disturb(commits);
        } catch (ConflictException e) {
          refused.add(marker);
        } catch (StoreException e) {
          Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(5));
        }
      }
    }

    /** Each thread causes about one fault and two power cuts. */
    private void disturb(int commits) {
      int roll = random.nextInt(commits);
      if (roll == 0) {
        faultDue.set(true);
      } else if (roll < 3) {
        Set<String> promised = Set.copyOf(synced);
        powerCuts.add(new PowerCut(disk.afterPowerCut(random), promised));
      }
    }

    private void commit(Durability durability) {
      marker = null;
      int roll = random.nextInt(100);
      if (roll < 2) {
        load();
      } else if (roll < 20) {
        batch(durability);
      } else if (roll < 60) {
        store.withDurability(durability).transact(this::work);
      } else {
        try (Transaction transaction = store.begin()) {
          work(transaction).commit(durability);
        }
      }
      acknowledged.add(marker);
      if (durability == Durability.SYNC) {
        synced.add(marker);
      }
    }

    private void beginAttempt() {
      if (marker != null) {
        refused.add(marker);
      }
      marker = MARKER + serial.incrementAndGet();
      steps = new ArrayList<>();
      attempts.put(marker, steps);
    }

    private void load() {
      beginAttempt();
      State.Put put = noted(new State.Put(keyspace(), key(), value(), null));
      State.keyspace(store, put.keyspace())
          .load(
              List.of(
                      Map.entry(State.raw(put.key()), State.raw(put.value())),
                      Map.entry(State.raw(marker), new byte[0]))
                  .iterator());
    }

    private void batch(Durability durability) {
      beginAttempt();
      WriteBatch batch = Writes.batchOf(store, List.of(noted(write()), noted(write())));
      store.write(batch.put(State.raw(marker), new byte[0]), durability);
    }

    @SuppressWarnings("ThreadPriorityCheck") // A yield makes transactions overlap on few cores.
    private Transaction work(Transaction transaction) {
      beginAttempt();
      for (int i = 1 + random.nextInt(4); i > 0; i--) {
        State.Write write = write();
        StoreWriter view = transaction.in(State.keyspace(store, write.keyspace()));
        int roll = random.nextInt(3);
        if (roll == 0) {
          Writes.apply(view, noted(write), Instant.EPOCH);
        } else if (roll == 1 && view.isOrdered()) {
          scan(view, write.keyspace());
        } else {
          get(view, write.keyspace());
        }
        Thread.yield();
      }
      transaction.put(State.raw(marker), new byte[0]);
      beforeCommit.accept(transaction);
      return transaction;
    }

    private void get(StoreReader view, String keyspace) {
      String key = key();
      expect(
          State.string(view.get(State.raw(key))), state -> state.in(keyspace).entries().get(key));
    }

    private void scan(StoreReader view, String keyspace) {
      List<String> bounds = bounds();
      KeyRange range = KeyRange.between(State.raw(bounds.get(0)), State.raw(bounds.get(1)));
      boolean reversed = random.nextBoolean();
      int limit = 1 + random.nextInt(3);
      try (Cursor cursor = reversed ? view.scanReverse(range) : view.scan(range)) {
        expect(
            cursor.stream()
                .limit(limit)
                .map(each -> Map.entry(State.string(each.getKey()), State.string(each.getValue())))
                .toList(),
            state -> {
              NavigableMap<String, String> all =
                  state.in(keyspace).entries().subMap(bounds.get(0), true, bounds.get(1), false);
              return (reversed ? all.descendingMap() : all)
                  .entrySet().stream().limit(limit).toList();
            });
      }
    }

    private void expect(Object read, Function<State, Object> serially) {
      steps.add(
          state -> {
            assertThat(read)
                .as("a read, against the serial order")
                .isEqualTo(serially.apply(state));
            return state;
          });
    }

    private <W extends State.Write> W noted(W write) {
      steps.add(state -> state.after(List.of(write)));
      return write;
    }

    private State.Write write() {
      int roll = random.nextInt(20);
      if (roll == 0) {
        List<String> bounds = bounds();
        return new State.Erase(keyspace(), bounds.get(0), bounds.get(1));
      }
      return roll < 6
          ? new State.Merge(keyspace(), key(), value(), null, false)
          : new State.Put(keyspace(), key(), roll < 10 ? null : value(), null);
    }

    private String keyspace() {
      return random.nextBoolean() ? "" : ORDERED;
    }

    /** Returns a key that sorts before every marker. */
    private String key() {
      return "key" + (char) ('a' + random.nextInt(KEYS));
    }

    private List<String> bounds() {
      return Stream.of(key(), key() + "+").sorted().toList();
    }

    private String value() {
      return serial.incrementAndGet() + ".".repeat(random.nextInt(300));
    }
  }
}
