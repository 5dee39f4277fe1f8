package dev.tegula.kafka;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;

/**
 * Kills an application that counts under exactly-once, and times its restart: from the start of a
 * new JVM's {@code KafkaStreams} until it has counted a record. It runs on Tegula and on RocksDB,
 * with and without transactional stores.
 */
public final class RestartBenchmark {
  private static final int RECORDS = 1_500_000;
  private static final int RESTARTS = 3;

  private RestartBenchmark() {}

  /** Prints the median times. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("benchmark");
    try (Broker broker = new Broker(folder)) {
      for (boolean transactional : List.of(true, false)) {
        for (Class<?> stores : List.of(TegulaStores.class, Drivers.ROCKSDB)) {
          measure(broker, folder, stores, transactional);
        }
      }
    } finally {
      MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
    }
  }

  private static void measure(Broker broker, Path folder, Class<?> stores, boolean transactional)
      throws Exception {
    String id = stores.getSimpleName() + "-" + transactional;
    Benchmark.fill(broker, id, RECORDS);
    List<String> restarts = new ArrayList<>();
    for (int round = 0; round <= RESTARTS; round++) {
      try (KafkaProducer<String, String> producer = broker.producer()) {
        producer.send(new ProducerRecord<>(id, "last", "" + round)).get();
      }
      try (Child child =
          Child.optimized(
              Counter.class.getName(),
              broker.address,
              folder,
              id,
              stores.getName(),
              transactional,
              round)) {
        child.awaitSuccess();
        restarts.add(Files.readString(folder.resolve("result")));
      }
    }
    restarts.remove(0);
    Collections.sort(restarts);
    System.out.println(
        stores.getSimpleName()
            + ", transactional "
            + transactional
            + ": "
            + restarts.get(RESTARTS / 2));
  }

  /**
   * Counts by key, and halts in the middle of a transaction when it meets the value of its round.
   */
  public static final class Counter {
    private Counter() {}

    public static void main(String[] arguments) throws Exception {
      Path folder = Path.of(arguments[1]);
      Properties properties = new Properties();
      properties.put("application.id", arguments[2]);
      properties.put("bootstrap.servers", arguments[0]);
      properties.put("state.dir", folder.resolve("state").toString());
      properties.put("group.instance.id", "only");
      properties.put("processing.guarantee", "exactly_once_v2");
      properties.put("producer.batch.size", "262144");
      properties.put("dsl.store.suppliers.class", arguments[3]);
      properties.put("enable.transactional.statestores", arguments[4]);
      AtomicLong restored = new AtomicLong();
      AtomicLong firstCounted = new AtomicLong();
      long start = System.nanoTime();
      StreamsBuilder builder = new StreamsBuilder();
      KStream<String, String> input =
          builder.stream(arguments[2], Consumed.with(Serdes.String(), Serdes.String()));
      input.groupByKey().count();
      input.foreach(
          (key, value) -> {
            firstCounted.compareAndSet(0, System.nanoTime());
            if (value.equals(arguments[5])) {
              double seconds = (firstCounted.get() - start) / 1e9;
              halt(
                  folder,
                  String.format(
                      Locale.ROOT, "%6.1f s, %,d records restored", seconds, restored.get()));
            }
          });
      KafkaStreams streams = new KafkaStreams(builder.build(), properties);
      streams.setGlobalStateRestoreListener(
          new RestoredRecords((store, count) -> restored.addAndGet(count)));
      streams.start();
    }

    private static void halt(Path folder, String result) {
      try {
        Files.writeString(folder.resolve("result"), result);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      Runtime.getRuntime().halt(0);
    }
  }
}
