package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.testing.Seeds;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Random calls of the Processor API's stores get the same answers from Tegula as from RocksDB. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class OperationsTest {
  private static final String NAME = "store";
  private static final int STEPS = 3000;
  private static final Duration RETENTION = Duration.ofMinutes(3);
  private static final Duration SIZE = Duration.ofSeconds(10);

  @TempDir Path folder;

  /** Whether Tegula's store buffers its writes. RocksDB's never does. */
  @Parameter boolean transactional;

  /** Makes one call, drawing its arguments from the dice, and returns the answer. */
  private interface Step {
    Object take(TopologyTestDriver driver, Dice dice);
  }

  private static final class Idle implements Processor<String, String, Void, Void> {
    @Override
    public void process(Record<String, String> record) {}
  }

  private static final class Dice {
    final Random random;
    long now = 1_000_000;

    Dice(long seed) {
      random = new Random(seed);
    }

    /** Many keys start with others, as that is where an order of key and time goes wrong. */
    String key() {
      return Integer.toString(1 + random.nextInt(20), 3);
    }

    String bound() {
      return random.nextInt(5) == 0 ? null : key();
    }

    String value() {
      return random.nextInt(8) == 0 ? null : "v" + random.nextInt();
    }

    long time() {
      now += random.nextInt(4) == 0 ? 1000 : 0;
      return now - 1000L * random.nextInt(random.nextBoolean() ? 10 : 300);
    }

    Windowed<String> session() {
      long end = time();
      return new Windowed<>(key(), new SessionWindow(end - 1000L * random.nextInt(3), end));
    }
  }

  private void compare(StoreBuilder<?> tegula, StoreBuilder<?> rocks, boolean cached, Step step) {
    Seeds.once(
        seed -> {
          try (TopologyTestDriver ours = driver(tegula, TegulaStores.class, cached);
              TopologyTestDriver theirs = driver(rocks, Drivers.ROCKSDB, cached)) {
            Dice one = new Dice(seed);
            Dice other = new Dice(seed);
            for (int i = 0; i < STEPS; i++) {
              assertThat(answer(step, ours, one))
                  .as("step %d", i)
                  .isEqualTo(answer(step, theirs, other));
              if (i % 100 == 99) {
                // The driver commits after each record.
                Stream.of(ours, theirs)
                    .forEach(
                        driver ->
                            driver
                                .createInputTopic(
                                    "in", new StringSerializer(), new StringSerializer())
                                .pipeInput(""));
              }
            }
          }
        });
  }

  /** Streams' cache throws on some backward fetches, whichever store is under it. */
  private static Object answer(Step step, TopologyTestDriver driver, Dice dice) {
    try {
      Object answer = step.take(driver, dice);
      return answer instanceof KeyValueIterator<?, ?> rows ? Drivers.drain(rows) : answer;
    } catch (IllegalStateException | IllegalArgumentException e) {
      assertThat(e).hasStackTraceContaining("$CacheIteratorWrapper.");
      return e.toString();
    }
  }

  private TopologyTestDriver driver(StoreBuilder<?> store, Class<?> stores, boolean cached) {
    Topology topology = new Topology().addSource("source", "in");
    topology.addProcessor("processor", Idle::new, "source");
    if (cached) {
      store.withCachingEnabled();
    }
    topology.addStateStore(store, "processor");
    Properties properties = Drivers.properties(folder, stores);
    properties.put("statestore.cache.max.bytes", 2000);
    properties.put(
        "enable.transactional.statestores", transactional && stores == TegulaStores.class);
    properties.put("processing.guarantee", "exactly_once_v2");
    return new TopologyTestDriver(topology, properties);
  }

  private static Object done(Runnable write) {
    write.run();
    return null;
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keyValue(boolean cached) {
    compare(
        Stores.keyValueStoreBuilder(TegulaStores.plainKeyValue(NAME), null, null),
        Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(NAME), null, null),
        cached,
        (driver, dice) -> {
          KeyValueStore<String, String> store = driver.getKeyValueStore(NAME);
          return switch (dice.random.nextInt(11)) {
            case 0 -> store.get(dice.key());
            case 1 -> store.delete(dice.key());
            case 2 -> store.putIfAbsent(dice.key(), dice.value());
            case 3 -> store.range(dice.bound(), dice.bound());
            case 4 -> store.reverseRange(dice.bound(), dice.bound());
            case 5 -> store.prefixScan(dice.key(), new StringSerializer());
            case 6 -> dice.random.nextBoolean() ? store.all() : store.reverseAll();
            case 7 ->
                done(
                    () ->
                        store.putAll(
                            List.of(
                                KeyValue.pair(dice.key(), dice.value()),
                                KeyValue.pair(dice.key(), dice.value()))));
            default -> done(() -> store.put(dice.key(), dice.value()));
          };
        });
  }

  @ParameterizedTest
  @CsvSource({"false, false", "true, false", "false, true"})
  void window(boolean cached, boolean duplicates) {
    compare(
        Stores.windowStoreBuilder(
            TegulaStores.plainWindow(NAME, RETENTION, SIZE, duplicates), null, null),
        Stores.windowStoreBuilder(
            Stores.persistentWindowStore(NAME, RETENTION, SIZE, duplicates), null, null),
        cached,
        (driver, dice) -> {
          WindowStore<String, String> store = driver.getWindowStore(NAME);
          long from = dice.time();
          long to = from + 1000L * dice.random.nextInt(200);
          return switch (dice.random.nextInt(14)) {
            case 0 -> duplicates ? null : store.fetch(dice.key(), from);
            case 1 -> store.fetch(dice.key(), from, to);
            case 2 -> store.backwardFetch(dice.key(), from, to);
            case 3 -> store.fetch(dice.bound(), dice.bound(), from, to);
            case 4 -> store.backwardFetch(dice.bound(), dice.bound(), from, to);
            case 5 -> store.fetchAll(from, to);
            case 6 -> store.backwardFetchAll(from, to);
            case 7 -> dice.random.nextBoolean() ? store.all() : store.backwardAll();
            default -> done(() -> store.put(dice.key(), dice.value(), from));
          };
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void session(boolean cached) {
    compare(
        Stores.sessionStoreBuilder(TegulaStores.plainSession(NAME, RETENTION), null, null),
        Stores.sessionStoreBuilder(Stores.persistentSessionStore(NAME, RETENTION), null, null),
        cached,
        (driver, dice) -> {
          SessionStore<String, String> store = driver.getSessionStore(NAME);
          long from = dice.time();
          long to = dice.time();
          return switch (dice.random.nextInt(14)) {
            case 0 -> store.fetchSession(dice.key(), from - 1000, from);
            case 1 -> store.findSessions(dice.key(), from, to);
            case 2 -> store.backwardFindSessions(dice.key(), from, to);
            case 3 -> store.findSessions(dice.bound(), dice.bound(), from, to);
            case 4 -> store.backwardFindSessions(dice.bound(), dice.bound(), from, to);
            case 5 ->
                dice.random.nextBoolean()
                    ? store.fetch(dice.key())
                    : store.backwardFetch(dice.key());
            case 6 -> store.fetch(dice.bound(), dice.bound());
            case 7 -> done(() -> store.remove(dice.session()));
            default -> done(() -> store.put(dice.session(), dice.value()));
          };
        });
  }
}
