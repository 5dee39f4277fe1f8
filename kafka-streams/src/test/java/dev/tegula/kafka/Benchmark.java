package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkState;
import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;

/**
 * Counts by key with the record cache off, and then restores the counts, against a real broker: on
 * Tegula and on Kafka's RocksDB store in turn, both as they come. The first round is a warm-up.
 */
public final class Benchmark {
  private static final int RECORDS = 1_500_000;
  private static final int KEYS = 1_000_000;
  private static final int ROUNDS = 3;
  private static final List<Class<?>> STORES =
      List.of(TegulaStores.class, BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers.class);

  private final CountDownLatch counted;
  private final CountDownLatch restored = new CountDownLatch(1);
  private final Properties properties = new Properties();
  private final String topic;
  private final int records;
  private volatile long start;
  private volatile long restoredRecords;

  private Benchmark(Broker broker, Path folder, Class<?> stores, int round) {
    topic = round == 0 ? "warm-up" : "input";
    records = round == 0 ? RECORDS / 5 : RECORDS;
    counted = new CountDownLatch(records);
    properties.put("application.id", stores.getSimpleName() + round);
    properties.put("bootstrap.servers", broker.address);
    properties.put("state.dir", folder.resolve("state").toString());
    properties.put("group.instance.id", "only");
    properties.put("statestore.cache.max.bytes", "0");
    properties.put("producer.batch.size", "262144");
    properties.put("dsl.store.suppliers.class", stores);
  }

  private KafkaStreams application() {
    StreamsBuilder builder = new StreamsBuilder();
    builder.stream(topic, Consumed.with(Serdes.String(), Serdes.String()))
        .groupByKey()
        .count()
        .toStream()
        .foreach(
            (key, count) -> {
              if (counted.getCount() == records) {
                start = System.nanoTime();
              }
              counted.countDown();
            });
    return new KafkaStreams(builder.build(), properties);
  }

  private double rateOnce(CountDownLatch done) throws InterruptedException {
    checkState(done.await(10, TimeUnit.MINUTES), "The application did not finish.");
    return records * 1e9 / (System.nanoTime() - start);
  }

  private double aggregate() throws InterruptedException {
    try (KafkaStreams streams = application()) {
      streams.start();
      return rateOnce(counted);
    }
  }

  private double restore() throws InterruptedException {
    try (KafkaStreams streams = application()) {
      streams.cleanUp();
      streams.setGlobalStateRestoreListener(
          new StateRestoreListener() {
            @Override
            public void onRestoreStart(TopicPartition partition, String store, long from, long to) {
              start = System.nanoTime();
            }

            @Override
            public void onBatchRestored(TopicPartition partition, String store, long end, long n) {}

            @Override
            public void onRestoreEnd(TopicPartition partition, String store, long total) {
              restoredRecords = total;
              restored.countDown();
            }
          });
      streams.start();
      double rate = rateOnce(restored);
      checkState(restoredRecords == records, "It restored %s records.", restoredRecords);
      return rate;
    }
  }

  /** Prints the median rates. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("benchmark");
    double[][][] rates = new double[2][STORES.size()][ROUNDS + 1];
    try (Broker broker = new Broker(folder)) {
      fill(broker, "warm-up", RECORDS / 5);
      fill(broker, "input", RECORDS);
      for (int round = 0; round <= ROUNDS; round++) {
        for (int store = 0; store < STORES.size(); store++) {
          Benchmark benchmark = new Benchmark(broker, folder, STORES.get(store), round);
          rates[0][store][round] = benchmark.aggregate();
          rates[1][store][round] = benchmark.restore();
        }
      }
    } finally {
      MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
    }
    print("Aggregation", rates[0]);
    print("Restore", rates[1]);
  }

  static void fill(Broker broker, String topic, int records) throws Exception {
    broker.create(1, topic);
    Random random = new Random(1);
    try (KafkaProducer<String, String> producer = broker.producer()) {
      for (int i = 0; i < records; i++) {
        String key = HexFormat.of().toHexDigits(random.nextInt(KEYS) * 0x9E3779B97F4A7C15L);
        var unused = producer.send(new ProducerRecord<>(topic, key, ""));
      }
    }
  }

  private static void print(String work, double[][] rates) {
    double tegula = median(rates[0]);
    double rocks = median(rates[1]);
    System.out.printf(
        Locale.ROOT,
        "%s, records a second: Tegula %,.0f, RocksDB %,.0f, ratio %.2f%n",
        work,
        tegula,
        rocks,
        tegula / rocks);
  }

  private static double median(double[] rounds) {
    return Arrays.stream(rounds).skip(1).sorted().toArray()[ROUNDS / 2];
  }
}
