package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tegula.testing.Seeds;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Reducer;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.UnlimitedWindows;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.test.TestRecord;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** The same topologies give the same output on Tegula as on Kafka's RocksDB stores. */
class TopologiesTest {
  private static final int RECORDS = 160;
  private static final Duration SIZE = Duration.ofSeconds(30);
  private static final Duration GRACE = Duration.ofSeconds(20);
  private static final TimeWindows TUMBLING = TimeWindows.ofSizeAndGrace(SIZE, GRACE);
  private static final TimeWindows HOPPING = TUMBLING.advanceBy(Duration.ofSeconds(10));
  private static final SlidingWindows SLIDING =
      SlidingWindows.ofTimeDifferenceAndGrace(SIZE, GRACE);
  private static final SessionWindows SESSIONS =
      SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(15), GRACE);
  private static final JoinWindows NEAR = JoinWindows.ofTimeDifferenceAndGrace(SIZE, GRACE);
  private static final Reducer<String> MIX = (a, b) -> Integer.toString((a + b).hashCode() & 0xFFF);
  private static final ValueJoiner<String, String, String> PAIR = (a, b) -> a + "+" + b;

  enum Shape {
    AGGREGATE(in -> grouped(in).reduce(MIX).toStream()),
    REGROUP(
        in -> table(in, "left").groupBy((k, v) -> KeyValue.pair(foreign(v), v)).count().toStream()),
    TUMBLE(in -> grouped(in).windowedBy(TUMBLING).reduce(MIX).toStream()),
    HOP(in -> grouped(in).windowedBy(HOPPING).count().toStream()),
    SLIDE(in -> grouped(in).windowedBy(SLIDING).count().toStream()),
    SESSION(in -> grouped(in).windowedBy(SESSIONS).reduce(MIX).toStream()),
    UNLIMITED(in -> grouped(in).windowedBy(UnlimitedWindows.of()).count().toStream()),
    HOP_ON_CLOSE(
        in ->
            grouped(in)
                .windowedBy(HOPPING)
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()),
    SLIDE_ON_CLOSE(
        in ->
            grouped(in)
                .windowedBy(SLIDING)
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()),
    SESSION_ON_CLOSE(
        in ->
            grouped(in)
                .windowedBy(SESSIONS)
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()),
    STREAM_JOIN(in -> stream(in, "left").join(stream(in, "right"), PAIR, NEAR)),
    OUTER_STREAM_JOIN(in -> stream(in, "left").outerJoin(stream(in, "right"), PAIR, NEAR)),
    STREAM_TABLE_JOIN(in -> stream(in, "left").leftJoin(table(in, "right"), PAIR)),
    TABLE_JOIN(in -> table(in, "left").outerJoin(table(in, "right"), PAIR).toStream()),
    FOREIGN_KEY_JOIN(
        in ->
            table(in, "left")
                .leftJoin(table(in, "right"), TopologiesTest::foreign, PAIR)
                .toStream());

    @SuppressWarnings("ImmutableEnumChecker") // The functions have no state.
    final Function<StreamsBuilder, KStream<?, ?>> results;

    Shape(Function<StreamsBuilder, KStream<?, ?>> results) {
      this.results = results;
    }
  }

  @TempDir Path folder;

  private static KStream<String, String> stream(StreamsBuilder builder, String topic) {
    return builder.stream(topic);
  }

  private static KGroupedStream<String, String> grouped(StreamsBuilder builder) {
    return stream(builder, "left").groupByKey();
  }

  private static KTable<String, String> table(StreamsBuilder builder, String topic) {
    return builder.table(topic);
  }

  private static String key(int n) {
    return List.of("a", "aa", "ab", "b", "c").get(Math.floorMod(n, 5));
  }

  private static String foreign(String value) {
    return key(value.hashCode());
  }

  static Stream<Arguments> cases() {
    return Stream.of(Shape.values())
        .flatMap(
            shape ->
                Stream.of(
                    Arguments.of(shape, "default", 0), Arguments.of(shape, "headers", 1 << 20)));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void outputIsThatOfRocksDb(Shape shape, String format, int cache) {
    Seeds.once(
        seed -> {
          List<String> expected = run(shape, Drivers.ROCKSDB, format, cache, seed);
          List<String> actual = run(shape, TegulaStores.class, format, cache, seed);

          if (shape == Shape.HOP_ON_CLOSE && cache > 0) { // Only each key's order is promised.
            expected.sort(Comparator.comparing(line -> line.substring(0, line.indexOf('@'))));
            actual.sort(Comparator.comparing(line -> line.substring(0, line.indexOf('@'))));
          }
          assertThat(actual).hasSizeGreaterThan(5).isEqualTo(expected);
        });
  }

  private List<String> run(Shape shape, Class<?> stores, String format, int cache, long seed) {
    Properties properties = Drivers.properties(folder, stores);
    properties.put("dsl.store.format", format);
    properties.put("statestore.cache.max.bytes", cache);
    List<String> output = new ArrayList<>();
    StreamsBuilder builder = new StreamsBuilder();
    note(shape.results.apply(builder), output);
    Topology topology = builder.build();
    List<String> topics =
        topology.describe().toString().contains("[right]")
            ? List.of("left", "right")
            : List.of("left");
    try (TopologyTestDriver driver = new TopologyTestDriver(topology, properties, Instant.EPOCH)) {
      Random random = new Random(seed);
      long now = 100_000;
      for (int i = 0; i < RECORDS; i++) {
        now += random.nextInt(random.nextInt(40) == 0 ? 200 : 8) * 1000L;
        long late = random.nextInt(4) == 0 ? random.nextInt(90) * 1000L : 0;
        RecordHeaders headers = new RecordHeaders();
        headers.add("n", new byte[] {(byte) i});
        driver
            .createInputTopic(
                topics.get(random.nextInt(topics.size())),
                new StringSerializer(),
                new StringSerializer())
            .pipeInput(
                new TestRecord<>(
                    key(random.nextInt()),
                    random.nextInt(10) == 0 ? null : "v" + i,
                    headers,
                    now - late));
      }
      assertThat(isOnTegula(properties)).isEqualTo(stores == TegulaStores.class);
    }
    return output;
  }

  private static boolean isOnTegula(Properties properties) {
    File state = new File(properties.getProperty("state.dir"));
    return Iterables.any(
        com.google.common.io.Files.fileTraverser().breadthFirst(state),
        file -> file.getName().equals("tegula.manifest"));
  }

  private static <K, V> void note(KStream<K, V> results, List<String> output) {
    results.process(
        () ->
            new Processor<K, V, Void, Void>() {
              @Override
              public void process(Record<K, V> record) {
                Object window =
                    record.key() instanceof Windowed<?> key ? key.window().getClass() : "";
                output.add(record.key() + " " + window + " " + record);
              }
            });
  }
}
