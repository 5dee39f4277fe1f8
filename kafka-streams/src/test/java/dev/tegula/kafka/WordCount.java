package dev.tegula.kafka;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;

import com.google.common.io.MoreFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.QueryableStoreTypes;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;

/** An ordinary Streams application, which one line of its configuration puts on Tegula. */
public final class WordCount {
  private static final String TEXT = "tile upon tile the roof is laid upon the house";

  private WordCount() {}

  static KafkaStreams application(String brokers, Path state) {
    Properties properties = new Properties();
    properties.put("application.id", "word-count");
    properties.put("bootstrap.servers", brokers);
    properties.put("state.dir", state.toString());
    properties.put("statestore.cache.max.bytes", "0");
    properties.put("dsl.store.suppliers.class", "dev.tegula.kafka.TegulaStores");

    StreamsBuilder builder = new StreamsBuilder();
    builder.stream("lines", Consumed.with(Serdes.String(), Serdes.String()))
        .flatMapValues(line -> List.of(line.split(" ", -1)))
        .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
        .count(Materialized.as("counts"));
    return new KafkaStreams(builder.build(), properties);
  }

  /** Starts a broker, counts the words of a line, and prints what the store holds. */
  public static void main(String[] arguments) throws Exception {
    Path folder = Files.createTempDirectory("word-count");
    try (Broker broker = new Broker(folder)) {
      broker.create(1, "lines");
      try (KafkaProducer<String, String> producer = broker.producer();
          KafkaStreams streams = application(broker.address, folder.resolve("state"))) {
        producer.send(new ProducerRecord<>("lines", TEXT)).get();
        streams.start();
        while (streams.state() != KafkaStreams.State.RUNNING
            || counts(streams).get("house") == null) {
          Thread.sleep(100);
        }
        try (KeyValueIterator<String, Long> all = counts(streams).all()) {
          all.forEachRemaining(count -> System.out.println(count.key + " " + count.value));
        }
      }
    } finally {
      MoreFiles.deleteRecursively(folder, ALLOW_INSECURE);
    }
  }

  private static ReadOnlyKeyValueStore<String, Long> counts(KafkaStreams streams) {
    return streams.store(
        StoreQueryParameters.fromNameAndType("counts", QueryableStoreTypes.keyValueStore()));
  }
}
