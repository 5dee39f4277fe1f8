package dev.tegula.kafka;

import static dev.tegula.kafka.EveryStore.STORES;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tegula.kafka.Instance.Application;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * On a real broker, {@link EveryStore} gives the same results on Tegula as on RocksDB through a
 * restart, a wipe, a kill and a failover to a standby.
 */
class RestoreTest {
  private static final int BATCH = 20;

  /** The time of the first record. It is recent, or the broker would delete the records. */
  private static final long START = System.currentTimeMillis() - Duration.ofHours(1).toMillis();

  @TempDir static Path folder;
  private static Broker broker;
  private static Admin admin;
  private static KafkaProducer<String, String> producer;

  @BeforeAll
  static void startBroker() throws Exception {
    broker = new Broker(folder);
    broker.create(2, EveryStore.GLOBAL);
    admin = broker.admin();
    producer = broker.producer();
    for (int i = 0; i < BATCH; i++) {
      String value = i % 3 == 0 ? null : "g" + i;
      producer.send(new ProducerRecord<>(EveryStore.GLOBAL, "k" + i % 7, value)).get();
    }
  }

  @AfterAll
  static void stopBroker() {
    producer.close();
    admin.close();
    broker.close();
  }

  /** The stores of the Processor API have every format in each case. */
  @ParameterizedTest
  @CsvSource({
    "headers, exactly_once_v2",
    "headers, at_least_once",
    "default, exactly_once_v2",
    "default, at_least_once",
    "headers, transactional"
  })
  void resultsAreThoseOfRocksDb(String format, String guarantee) throws Exception {
    ExecutorService pool = Executors.newSingleThreadExecutor();
    try {
      Future<Map<String, List<String>>> rocksDb =
          pool.submit(new Run(new Application(broker.address, false, format, guarantee)));
      Map<String, List<String>> actual =
          new Run(new Application(broker.address, true, format, guarantee)).call();

      Map<String, List<String>> expected = rocksDb.get();
      // The three stores of the join share a key, and EveryStore.LAST has no store.
      assertThat(actual).hasSize(STORES - 1).containsOnlyKeys(expected.keySet());
      expected.forEach((store, lines) -> assertThat(actual.get(store)).isEqualTo(lines));
    } finally {
      pool.shutdownNow();
    }
  }

  /** Takes one application through its life, and returns the committed results of each store. */
  private static final class Run implements Callable<Map<String, List<String>>> {
    private final Application application;
    private final Path first;
    private final Random random = new Random(1);
    private final Map<String, List<String>> results = new TreeMap<>();
    private long now = START;
    private int sent;

    Run(Application application) {
      this.application = application;
      this.first = folder.resolve(application.id()).resolve("first");
    }

    @Override
    public Map<String, List<String>> call() throws Exception {
      broker.create(1, application.input(), application.output());
      send();
      runUntilCommitted();

      send();
      Map<String, Long> afterRestart = runUntilCommitted();

      wipe();
      send();
      assertThat(runUntilCommitted()).hasSize(STORES).containsEntry(EveryStore.REDUCE, 2L * BATCH);

      send();
      if (application.tegula()) {
        assertThat(afterRestart).as("restored after a restart").isEmpty();
        kill();
      } else {
        runUntilCommitted();
      }
      failOver();
      readResults();
      return results;
    }

    private void wipe() throws IOException {
      MoreFiles.deleteRecursively(first, RecursiveDeleteOption.ALLOW_INSECURE);
      if (application.tegula()) {
        // A move from RocksDB under Kafka 4.2 leaves offsets that describe none of our entries.
        String id = application.id();
        Path task = Files.createDirectories(first.resolve("TegulaStores/" + id + "/0_0"));
        Files.writeString(
            task.resolve(".checkpoint"),
            "0\n1\n" + id + "-" + EveryStore.REDUCE + "-changelog 0 9\n");
      }
    }

    /** RocksDB's instance is stopped cleanly instead, since a kill must change no result. */
    private void kill() throws Exception {
      if (application.guarantee().equals("at_least_once")) {
        try (Child child = child()) {
          while (!isCommitted()) {
            assertThat(child.count("Exception")).as(child::toString).isZero();
            Thread.sleep(20);
          }
        }
      } else {
        try (Child child = child("v" + (sent - 1))) {
          child.awaitSuccess();
        }
        assertThat(runUntilCommitted())
            .as("restored after a kill")
            .hasSize(application.guarantee().equals(Application.TRANSACTIONAL) ? 0 : STORES);
      }
    }

    private Child child(String... haltAt) throws Exception {
      List<Object> arguments =
          new ArrayList<>(
              List.of(broker.address, application.format(), application.guarantee(), first));
      arguments.addAll(List.of(haltAt));
      return new Child(Instance.class.getName(), arguments.toArray());
    }

    private void failOver() throws Exception {
      try (Instance active = new Instance(application, first)) {
        send();
        active.await(this::isCommitted);
        try (Instance standby = new Instance(application, first.resolveSibling("second"))) {
          standby.await(standby::isStandingBy);
          active.leave();
          send();
          standby.await(this::isCommitted);
          if (application.tegula()) {
            // After a kill under at-least-once, only the last commit's records may be replayed.
            assertThat(active.restored.getOrDefault(EveryStore.REDUCE, 0L))
                .isLessThanOrEqualTo(BATCH);
            assertThat(standby.restored.getOrDefault(EveryStore.REDUCE, 0L))
                .isLessThan(sent - BATCH);
          }
        }
      }
    }

    /** Starts an instance, processes all input, stops it, and returns what it restored. */
    private Map<String, Long> runUntilCommitted() throws Exception {
      try (Instance instance = new Instance(application, first)) {
        instance.await(this::isCommitted);
        List<String> table = instance.globalTable();
        assertThat(results.computeIfAbsent(EveryStore.GLOBAL, key -> table))
            .isNotEmpty()
            .isEqualTo(table);
        return instance.restored;
      }
    }

    /** Sends a batch that continues the windows and sessions of the last, so it reads them. */
    private void send() throws Exception {
      for (int i = 0; i < BATCH; i++, sent++) {
        now += 1000L * (1 + random.nextInt(4));
        String key = "k" + random.nextInt(3);
        ProducerRecord<String, String> record =
            new ProducerRecord<>(application.input(), 0, now, key, "v" + sent);
        record.headers().add("number", Integer.toString(sent).getBytes(UTF_8));
        producer.send(record).get();
      }
    }

    private boolean isCommitted() throws Exception {
      return admin
          .listConsumerGroupOffsets(application.id())
          .partitionsToOffsetAndMetadata()
          .get()
          .values()
          .stream()
          .anyMatch(committed -> committed.offset() == sent);
    }

    private void readResults() {
      Map<String, Object> settings =
          Map.of("bootstrap.servers", broker.address, "isolation.level", "read_committed");
      TopicPartition output = new TopicPartition(application.output(), 0);
      try (KafkaConsumer<String, String> consumer =
          new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
        consumer.assign(List.of(output));
        consumer.seekToBeginning(List.of(output));
        while (results.getOrDefault(EveryStore.LAST, List.of()).size() < sent) {
          for (ConsumerRecord<String, String> result : consumer.poll(Duration.ofMillis(100))) {
            results.computeIfAbsent(result.key(), key -> new ArrayList<>()).add(result.value());
          }
        }
      }
    }
  }
}
