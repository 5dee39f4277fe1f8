package dev.tegula;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.tiny;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MetricsTest {
  private final MeterRegistry registry = new SimpleMeterRegistry();

  @TempDir Path root;

  private Store open(String name) {
    return Store.open(root.resolve(name), tiny().toBuilder().meterRegistry(registry).build());
  }

  private double count(String name, String... tags) {
    return registry.get(name).tags(tags).functionCounter().count();
  }

  @Test
  void metersAndStatsTellTheSameStory() {
    try (Store store = open("store")) {
      IntStream.range(0, 3000).forEach(i -> store.put(key(i * 7919L % 3000 * 2), value(i, 88)));
      store.flush();
      store.awaitIdle();
      IntStream.range(0, 1000).forEach(i -> store.get(key(i)));
      Stats stats = store.stats();

      assertThat(stats.operations(Stats.Operation.PUT)).isEqualTo(3000);
      assertThat(registry.get("tegula.operations").tag("operation", "get").timer().count())
          .isEqualTo(1000);
      assertThat(stats.meanLatency(Stats.Operation.GET)).isPositive();
      assertThat(stats.userBytes()).isEqualTo(300_000).isEqualTo((long) count("tegula.given"));
      for (Stats.Cause cause :
          EnumSet.of(
              Stats.Cause.LOG, Stats.Cause.FLUSH, Stats.Cause.COMPACTION, Stats.Cause.MANIFEST)) {
        assertThat(stats.bytesWritten(cause))
            .isPositive()
            .isEqualTo(
                (long) count("tegula.written", "cause", cause.name().toLowerCase(Locale.ROOT)));
      }
      assertThat(stats.writeAmplification())
          .isGreaterThan(3)
          .isEqualTo(registry.get("tegula.write.amplification").gauge().value());
      assertThat(stats.filterPositives()).isEqualTo(500);
      assertThat(stats.filterNegatives())
          .isGreaterThan(400)
          .isEqualTo((long) count("tegula.filter.checks", "result", "negative"));
      assertThat(stats.levelBytes(2))
          .isPositive()
          .isEqualTo((long) registry.get("tegula.level.size").tag("level", "2").gauge().value());
      assertThat(stats.memtableBytes()).isZero();
    }
  }

  @Test
  void closingAStoreRemovesItsMetersAlone() {
    try (Store first = open("first")) {
      List<Meter> own = List.copyOf(registry.getMeters());
      open("second").close();
      first.delete(key(1));

      assertThat(registry.getMeters()).isNotEmpty().containsExactlyInAnyOrderElementsOf(own);
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void eachKeyspaceHasMetersWhileItLastsAndEveryMeterADescription() {
    try (Store store = open("store")) {
      Keyspace orders = store.keyspace("orders");
      IntStream.range(0, 500).forEach(i -> orders.put(key(i), value(i, 88)));
      store.put(key(1), key(1));
      store.compact();
      store.awaitIdle();
      Map<String, Stats.KeyspaceStats> stats = store.stats().keyspaces();

      assertThat(stats.get("orders").keys())
          .isEqualTo(500)
          .isEqualTo(
              (long)
                  registry.get("tegula.keyspace.keys").tag("keyspace", "orders").gauge().value());
      assertThat(stats.get("orders").backlogBytes()).isZero();
      assertThat(stats.get("orders").bytes() + stats.get("").bytes())
          .isEqualTo(
              (long)
                  registry.get("tegula.level.size").gauges().stream()
                      .mapToDouble(Gauge::value)
                      .sum());
      assertThat(registry.getMeters())
          .allSatisfy(meter -> assertThat(meter.getId().getDescription()).isNotBlank());

      store.dropKeyspace("orders");
      assertThat(registry.getMeters())
          .noneMatch(meter -> "orders".equals(meter.getId().getTag("keyspace")));
    }
  }

  @Test
  void storesOfOneNameShareMetersUntilTheLastCloses() {
    Options named = Options.builder().meterRegistry(registry).metricsName("ledger").build();
    try (Store second = Store.open(root.resolve("second"), named)) {
      try (Store first = Store.open(root.resolve("first"), named)) {
        first.put(new byte[1], new byte[2]);
        second.put(new byte[10], new byte[20]);
        assertThat(count("tegula.given", "store", "ledger")).isEqualTo(33);
      }
      assertThat(count("tegula.given", "store", "ledger")).isEqualTo(30);
    }
    assertThat(registry.getMeters()).isEmpty();
  }

  @Test
  void statsDoNotChangeOnceTaken() {
    try (Store store = Store.open(root)) {
      Stats before = store.stats();
      store.put(key(1), key(1));
      store.flush();

      assertThat(
              before.bytesWritten(Stats.Cause.LOG)
                  + before.operations(Stats.Operation.PUT)
                  + before.levels())
          .isZero();
    }
  }
}
