package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two processes count under exactly-once, and one is killed in the middle of a transaction. */
class ExactlyOnceTest {
  private static final int BATCH = 50;

  @TempDir Path folder;
  private final Map<String, Long> sent = new HashMap<>();
  private final List<Future<?>> sends = new ArrayList<>();
  private long total;

  /** Counts keys, by themselves and in a window, and says when it has counted one. */
  public static void main(String[] arguments) {
    Properties properties = new Properties();
    properties.put("application.id", "counter");
    properties.put("bootstrap.servers", arguments[0]);
    properties.put("state.dir", arguments[1]);
    properties.put("group.instance.id", Path.of(arguments[1]).getFileName().toString());
    properties.put("processing.guarantee", "exactly_once_v2");
    properties.put("commit.interval.ms", "1500");
    properties.put("heartbeat.interval.ms", "300");
    properties.put("statestore.cache.max.bytes", "0");
    properties.put("dsl.store.suppliers.class", TegulaStores.class.getName());
    properties.put("tegula.memtable.size", "8K");
    StreamsBuilder builder = new StreamsBuilder();
    KGroupedStream<String, String> keys =
        builder.stream("in", Consumed.with(Serdes.String(), Serdes.String())).groupByKey();
    keys.windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofDays(100_000)))
        .count()
        .toStream((window, count) -> "window " + window.key())
        .merge(keys.count().toStream().peek((key, count) -> System.out.println("counted")))
        .to("out", Produced.with(Serdes.String(), Serdes.Long()));
    new KafkaStreams(builder.build(), properties).start();
  }

  @Test
  void countsAreExact() throws Exception {
    try (Broker broker = new Broker(folder);
        Child steady = start(broker, "steady");
        KafkaProducer<String, String> producer = broker.producer()) {
      try (Child doomed = start(broker, "doomed")) {
        while (steady.count("counted") < 500 || doomed.count("counted") < 1000) {
          send(producer);
        }
        // A record that it has only just counted is all but sure to be uncommitted.
        for (long seen = doomed.count("counted"); doomed.count("counted") == seen; ) {
          send(producer);
        }
      }
      send(producer);
      try (Child revived = start(broker, "doomed")) {
        while (revived.count("counted") == 0) {
          send(producer);
        }
        for (Future<?> send : sends) {
          send.get();
        }
        assertThat(committedCounts(broker, steady, revived)).isEqualTo(sent);
      }
    }
  }

  private Child start(Broker broker, String name) throws Exception {
    if (name.equals("steady")) {
      broker.create(4, "in", "out");
    }
    return new Child(getClass().getName(), broker.address, folder.resolve(name));
  }

  /** New keys keep coming, so that some are first seen in the transaction that is aborted. */
  private void send(KafkaProducer<String, String> producer) throws InterruptedException {
    for (int i = 0; i < BATCH; i++, total++) {
      String key = "key" + (i % 5 == 0 ? total : total % 97);
      sends.add(producer.send(new ProducerRecord<>("in", key, "")));
      sent.merge(key, 1L, Long::sum);
      sent.merge("window " + key, 1L, Long::sum);
    }
    Thread.sleep(50);
  }

  /** Reads a result for each record, and checks that every count rises by one at a time. */
  private Map<String, Long> committedCounts(Broker broker, Child... counters) {
    Map<String, Long> counts = new HashMap<>();
    Map<String, Object> settings =
        Map.of("bootstrap.servers", broker.address, "isolation.level", "read_committed");
    try (KafkaConsumer<String, Long> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new LongDeserializer())) {
      consumer.assign(IntStream.range(0, 4).mapToObj(n -> new TopicPartition("out", n)).toList());
      consumer.seekToBeginning(consumer.assignment());
      Instant deadline = Instant.now().plus(Duration.ofMinutes(3));
      for (long read = 0; read < 2 * total; ) {
        if (Instant.now().isAfter(deadline)) {
          throw new AssertionError(
              read
                  + " of "
                  + 2 * total
                  + " results came. The counters said: "
                  + List.of(counters).toString().replace("counted\n", ""));
        }
        for (Child counter : counters) {
          assertThat(counter.count("Exception")).as(counter::toString).isZero();
        }
        for (ConsumerRecord<String, Long> result : consumer.poll(Duration.ofMillis(200))) {
          assertThat(result.value())
              .as(result.key())
              .isEqualTo(counts.merge(result.key(), 1L, Long::sum));
          read++;
        }
      }
    }
    return counts;
  }
}
