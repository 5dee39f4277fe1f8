package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * On a real broker, an application moves from RocksDB to Tegula and restarts. It also runs on the
 * oldest Kafka.
 */
class MovingInTest {
  private static final long START = System.currentTimeMillis();

  @TempDir static Path folder;
  private static Broker broker;

  private final AtomicLong restored = new AtomicLong();

  @BeforeAll
  static void startBroker() throws Exception {
    broker = new Broker(folder);
    broker.create(1, "global");
    send("global");
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  private static void send(String topic) throws Exception {
    try (KafkaProducer<String, String> producer = broker.producer()) {
      producer.send(new ProducerRecord<>(topic, 0, START, "key", "value")).get();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"at_least_once", "exactly_once_v2"})
  void countsGoOn(String guarantee) throws Exception {
    broker.create(1, guarantee);
    assertThat(countOneMore(guarantee, Drivers.ROCKSDB)).containsOnly(1L);
    assertThat(countOneMore(guarantee, TegulaStores.class)).containsOnly(2L);
    assertThat(restored.getAndSet(0)).as("restored after the move").isPositive();
    assertThat(countOneMore(guarantee, TegulaStores.class)).containsOnly(3L);
    assertThat(restored).as("restored after a restart").hasValue(0);
  }

  /** Returns the counts of a key-value, a window and a session store. */
  private List<Long> countOneMore(String guarantee, Class<?> stores) throws Exception {
    BlockingQueue<Long> counts = new LinkedBlockingQueue<>();
    StreamsBuilder builder = new StreamsBuilder();
    KGroupedStream<String, String> keys = builder.<String, String>stream(guarantee).groupByKey();
    Duration hour = Duration.ofHours(1);
    Stream.of(
            keys.count(),
            keys.windowedBy(TimeWindows.ofSizeWithNoGrace(hour)).count(),
            keys.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(hour)).count())
        .forEach(
            table ->
                table
                    .toStream()
                    .filter((key, count) -> count != null)
                    .foreach((key, count) -> counts.add(count)));
    Properties properties = properties(guarantee, stores);
    properties.put("processing.guarantee", guarantee);
    send(guarantee);
    try (KafkaStreams streams = new KafkaStreams(builder.build(), properties)) {
      streams.setGlobalStateRestoreListener(
          new RestoredRecords((store, count) -> restored.addAndGet(count)));
      streams.start();
      return List.of(counts.take(), counts.take(), counts.take());
    }
  }

  private static Properties properties(String id, Class<?> stores) {
    Properties properties = Drivers.properties(folder, stores);
    properties.put("application.id", id);
    properties.put("bootstrap.servers", broker.address);
    properties.put("state.dir", folder.resolve("state").toString());
    properties.put("group.instance.id", "only");
    properties.put("statestore.cache.max.bytes", 0);
    return properties;
  }

  @Test
  void aGlobalStoreIsRestoredOrSaysWhyNot() {
    assertThat(readGlobal(Drivers.ROCKSDB, false)).isEqualTo("value");
    if (!KafkaFeatures.STORE_OFFSETS) {
      assertThatThrownBy(() -> readGlobal(TegulaStores.class, false))
          .hasStackTraceContaining("call KafkaStreams.cleanUp()");
    }
    assertThat(readGlobal(TegulaStores.class, !KafkaFeatures.STORE_OFFSETS)).isEqualTo("value");
  }

  private static Object readGlobal(Class<?> stores, boolean cleanUp) {
    StreamsBuilder builder = new StreamsBuilder();
    builder.globalTable("global", Materialized.as("table"));
    try (KafkaStreams streams = new KafkaStreams(builder.build(), properties("global", stores))) {
      if (cleanUp) {
        streams.cleanUp();
      }
      streams.start();
      return streams
          .store(StoreQueryParameters.fromNameAndType("table", QueryableStoreTypes.keyValueStore()))
          .get("key");
    }
  }
}
