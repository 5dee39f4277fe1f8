package dev.tegula.internal.engine;

import dev.tegula.Stats;
import dev.tegula.Stats.Cause;
import dev.tegula.Stats.Operation;
import dev.tegula.Stats.Stall;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.spi.Level;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store's meters on its user's registry. All but the timers are read only when published. */
final class Meters implements AutoCloseable {
  /** The gauges of this level include all that are deeper. */
  private static final int LAST_LEVEL = 7;

  private final MeterRegistry registry;
  private final Tags store;
  private final Counters counters;
  private final List<Meter> meters = new ArrayList<>();

  Meters(MeterRegistry registry, String location, Counters counters) {
    this.registry = registry;
    this.store = Tags.of("store", location);
    this.counters = counters;
  }

  void register(Gauges gauges) {
    registerOperations();
    registerWrites();
    registerFilters();
    registerLevels(gauges);
    gauges.space().zones().ifPresent(zones -> registerZones(zones, gauges));
    gauge("memtables", store, null, gauges.readStates()::memtables);
    gauge("memtables.memory", store, "bytes", gauges.readStates()::memtableBytes);
    gauge("values.size", store.and("state", "live"), "bytes", gauges::liveBlobBytes);
    gauge("values.size", store.and("state", "dead"), "bytes", gauges::deadBlobBytes);
    gauge("damaged.files", store, null, gauges::damagedFiles);
    gauge("snapshots", store, null, gauges.snapshots()::count);
    gauge("cursors", store, null, gauges.lsmTree().reads::openScans);
    gauge("range.deletes", store, null, gauges::rangeTombstones);
    counter("leaks", store, null, counters.leaks::sum);
  }

  private void registerOperations() {
    Map<Operation, Timer> timers = new EnumMap<>(Operation.class);
    for (Operation operation : Operation.values()) {
      Timer timer =
          Timer.builder("tegula.operations").tags(tags("operation", operation)).register(registry);
      meters.add(timer);
      timers.put(operation, timer);
    }
    counters.timeWith(timers);
  }

  private void registerWrites() {
    counter("given", store, "bytes", counters.userBytes::sum);
    for (Cause cause : Cause.values()) {
      counter("written", tags("cause", cause), "bytes", () -> counters.bytesWritten.get(cause));
    }
    for (Stats.Route route : Stats.Route.values()) {
      counter("routed", tags("route", route), "bytes", () -> counters.routed.get(route));
    }
    gauge("write.amplification", store, null, counters::writeAmplification);
    counter("flushes", store, null, counters.flushes::sum);
    counter("compactions", store, null, counters.compactions::sum);
    counter("failures", store, null, counters.failures::sum);
    for (Stall reason : Stall.values()) {
      meters.add(
          FunctionTimer.builder(
                  "tegula.stalls",
                  counters,
                  each -> each.stalls.get(reason),
                  each -> each.stallNanos.get(reason),
                  TimeUnit.NANOSECONDS)
              .tags(tags("reason", reason))
              .register(registry));
    }
  }

  private void registerFilters() {
    counter("filter.checks", store.and("result", "negative"), null, counters.filterNegatives::sum);
    counter("filter.checks", store.and("result", "positive"), null, counters.filterPositives::sum);
    Tags falsePositive = store.and("result", "false-positive");
    counter("filter.checks", falsePositive, null, counters.filterFalsePositives::sum);
  }

  private void registerLevels(Gauges gauges) {
    for (int level = 0; level <= LAST_LEVEL; level++) {
      int from = level;
      int to = level == LAST_LEVEL ? Tree.MAX_DEPTH : level + 1;
      Supplier<Stream<Level>> levels =
          () -> IntStream.range(from, to).mapToObj(gauges.tree()::level);
      Tags tags = store.and("level", Integer.toString(level));
      gauge("level.size", tags, "bytes", () -> levels.get().mapToLong(Level::bytes).sum());
      gauge(
          "level.runs", tags, null, () -> levels.get().mapToInt(each -> each.runs().size()).sum());
    }
  }

  private void registerZones(Zones zones, Gauges gauges) {
    for (Zone.State state : Zone.State.values()) {
      gauge(
          "zones",
          tags("state", state),
          null,
          () -> zones.list().stream().filter(zone -> zone.state() == state).count());
    }
    gauge("zones.utilisation", store, null, () -> Gauges.utilisation(zones.list()));
    gauge("zones.usable", store, "bytes", gauges.space()::usable);
    counter("zones.resets", store, null, zones::resets);
  }

  private Tags tags(String key, Enum<?> value) {
    return store.and(key, value.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  private void counter(String name, Tags tags, @Nullable String unit, LongSupplier total) {
    meters.add(
        FunctionCounter.builder("tegula." + name, counters, unused -> total.getAsLong())
            .tags(tags)
            .baseUnit(unit)
            .register(registry));
  }

  private void gauge(String name, Tags tags, @Nullable String unit, Supplier<Number> value) {
    meters.add(Gauge.builder("tegula." + name, value).tags(tags).baseUnit(unit).register(registry));
  }

  @Override
  public void close() {
    meters.forEach(registry::remove);
    meters.clear();
  }
}
