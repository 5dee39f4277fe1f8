package dev.tegula.internal.engine;

import dev.tegula.Stats;
import dev.tegula.Stats.Cause;
import dev.tegula.Stats.Operation;
import dev.tegula.Stats.Stall;
import dev.tegula.internal.keyspace.Keyspaces;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.metrics.Counters;
import dev.tegula.spi.Level;
import dev.tegula.spi.Plan;
import dev.tegula.spi.Tree;
import dev.tegula.spi.Zone;
import dev.tegula.spi.Zones;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.FunctionTimer;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A store's meters on its user's registry. All but the timers are read only when published. The
 * monitor guards which are registered.
 */
final class Meters implements Keyspaces.Listener, AutoCloseable {
  /** The gauges of this level include all that are deeper. */
  private static final int LAST_LEVEL = 7;

  private static final String BYTES = "bytes";

  private final MeterRegistry registry;
  private final Tags store;
  private final Counters counters;
  private final List<SharedMeters.Use<?>> ofStore = new ArrayList<>();
  private final Map<LsmTree, List<SharedMeters.Use<?>>> ofKeyspaces = new HashMap<>();

  Meters(MeterRegistry registry, String name, Counters counters) {
    this.registry = registry;
    this.store = Tags.of("store", name);
    this.counters = counters;
  }

  synchronized void register(Gauges gauges) {
    registerOperations();
    registerWrites();
    registerFilters();
    registerLevels(gauges);
    gauges.space().zones().ifPresent(zones -> registerZones(zones, gauges));

    gauge(
        "memtables",
        "Memtables with writes that are not yet in tables",
        store,
        null,
        gauges::memtables);
    gauge(
        "memtables.memory", "Direct memory of the memtables", store, BYTES, gauges::memtableBytes);
    String values = "Size of the value files";
    gauge("values.size", values, store.and("state", "live"), BYTES, gauges::liveBlobBytes);
    gauge("values.size", values, store.and("state", "dead"), BYTES, gauges::deadBlobBytes);
    gauge(
        "damaged.files",
        "Damaged files that background work has set aside",
        store,
        null,
        gauges::damagedFiles);
    gauge("snapshots", "Open snapshots", store, null, gauges.snapshots()::count);
    gauge("cursors", "Open cursors", store, null, gauges::cursors);
    gauge(
        "range.deletes",
        "Range deletes that may still hide table entries",
        store,
        null,
        gauges::rangeTombstones);
    counter(
        "conflicts",
        "Transactions that did not commit because what they read had changed",
        store,
        null,
        counters.conflicts::sum);
    counter(
        "leaks",
        "Cursors, snapshots and transactions that no one closed",
        store,
        null,
        counters.leaks::sum);
    gauges.keyspaces().setListener(this);
  }

  @Override
  public synchronized void added(LsmTree tree) {
    Tags tags = store.and("keyspace", tree.name);
    List<SharedMeters.Use<?>> uses = ofKeyspaces.computeIfAbsent(tree, first -> new ArrayList<>());
    uses.add(
        newGauge(
            "keyspace.keys",
            "Approximate number of keys in a keyspace",
            tags,
            null,
            source(() -> Gauges.keys(tree))));
    uses.add(
        newGauge(
            "keyspace.size",
            "Size of a keyspace's tables and value files",
            tags,
            BYTES,
            source(() -> Gauges.bytes(tree))));
    uses.add(
        newGauge(
            "keyspace.backlog",
            "Data that compaction has yet to take in",
            tags,
            BYTES,
            source(tree::backlog)));
  }

  @Override
  public synchronized void removed(LsmTree tree) {
    Objects.requireNonNullElse(ofKeyspaces.remove(tree), List.<SharedMeters.Use<?>>of())
        .forEach(SharedMeters::release);
  }

  private void registerOperations() {
    Map<Operation, Timer> timers = new EnumMap<>(Operation.class);
    for (Operation operation : Operation.values()) {
      Timer.Builder timer =
          Timer.builder("tegula.operations")
              .description("Calls that succeeded")
              .tags(tags("operation", operation));
      SharedMeters.Use<Timer> use =
          SharedMeters.register(registry, source(() -> 0), unused -> timer.register(registry));
      ofStore.add(use);
      timers.put(operation, use.meter());
    }
    counters.timeWith(timers);
  }

  private void registerWrites() {
    counter(
        "given", "Keys and values that the application wrote", store, BYTES, counters::userBytes);
    for (Cause cause : Cause.values()) {
      counter(
          "written",
          "Data written to storage",
          tags("cause", cause),
          BYTES,
          () -> counters.bytesWritten.get(cause));
    }
    for (Stats.Route route : Stats.Route.values()) {
      counter(
          "routed",
          "Output of compactions, by where it went",
          tags("route", route),
          BYTES,
          () -> counters.routed.get(route));
    }
    for (Plan.Reason reason : Plan.Reason.values()) {
      counter(
          "compacted",
          "Output of compactions, by why they ran",
          tags("reason", reason),
          BYTES,
          () -> counters.compacted.get(reason));
    }
    String amplification = "Bytes written to storage for each byte that the application wrote";
    ofStore.add(
        newGauge(
            "write.amplification",
            amplification,
            store,
            null,
            new SharedMeters.Source(counters::writeAmplification, () -> 0)));
    counter("flushes", "Completed flushes", store, null, counters.flushes::sum);
    counter("compactions", "Completed merges", store, null, counters.compactions::sum);
    counter("failures", "Background jobs that failed", store, null, counters.failures::sum);
    for (Stall reason : Stall.values()) {
      SharedMeters.Source source =
          new SharedMeters.Source(
              () -> counters.stalls.get(reason), () -> counters.stallNanos.get(reason));
      ofStore.add(
          SharedMeters.register(
              registry,
              source,
              sources ->
                  FunctionTimer.builder(
                          "tegula.stalls",
                          sources,
                          all -> (long) all.value(),
                          SharedMeters.Sources::nanos,
                          TimeUnit.NANOSECONDS)
                      .description("Waits of writers")
                      .tags(tags("reason", reason))
                      .register(registry)));
    }
  }

  private void registerFilters() {
    Map.of(
            "negative",
            counters.filterNegatives,
            "positive",
            counters.filterPositives,
            "false-positive",
            counters.filterFalsePositives)
        .forEach(
            (result, count) ->
                counter(
                    "filter.checks",
                    "What Bloom filters told gets",
                    store.and("result", result),
                    null,
                    count::sum));
  }

  private void registerLevels(Gauges gauges) {
    for (int level = 0; level <= LAST_LEVEL; level++) {
      int from = level;
      int to = level == LAST_LEVEL ? Tree.MAX_DEPTH : level + 1;
      Supplier<Stream<Level>> levels =
          () ->
              gauges.trees().stream()
                  .flatMap(
                      tree ->
                          IntStream.range(from, Math.min(to, tree.depth())).mapToObj(tree::level));
      Tags tags = store.and("level", Integer.toString(level));
      gauge(
          "level.size",
          "Size of a level's tables",
          tags,
          BYTES,
          () -> levels.get().mapToLong(Level::bytes).sum());
      gauge(
          "level.runs",
          "Tables in a level",
          tags,
          null,
          () -> levels.get().mapToInt(each -> each.runs().size()).sum());
    }
  }

  private void registerZones(Zones zones, Gauges gauges) {
    for (Zone.State state : Zone.State.values()) {
      gauge(
          "zones",
          "Zones by state",
          tags("state", state),
          null,
          () -> zones.list().stream().filter(zone -> zone.state() == state).count());
    }
    SharedMeters.Source utilisation =
        new SharedMeters.Source(() -> Gauges.utilisation(zones.list()), () -> 0);
    ofStore.add(
        newGauge(
            "zones.utilisation",
            "Live share of the zones that are writing or full",
            store,
            null,
            utilisation));
    gauge(
        "zones.usable",
        "Size to which tables and values can grow",
        store,
        BYTES,
        gauges.space()::usable);
    counter("zones.resets", "Zones that were reset", store, null, zones::resets);
  }

  private Tags tags(String key, Enum<?> value) {
    return store.and(key, value.name().toLowerCase(Locale.ROOT).replace('_', '-'));
  }

  private static SharedMeters.Source source(LongSupplier value) {
    return new SharedMeters.Source(() -> (double) value.getAsLong(), () -> 0);
  }

  private void counter(
      String name, String description, Tags tags, @Nullable String unit, LongSupplier total) {
    ofStore.add(
        SharedMeters.register(
            registry,
            source(total),
            sources ->
                FunctionCounter.builder("tegula." + name, sources, SharedMeters.Sources::value)
                    .description(description)
                    .tags(tags)
                    .baseUnit(unit)
                    .register(registry)));
  }

  private void gauge(
      String name, String description, Tags tags, @Nullable String unit, LongSupplier value) {
    ofStore.add(newGauge(name, description, tags, unit, source(value)));
  }

  private SharedMeters.Use<Gauge> newGauge(
      String name,
      String description,
      Tags tags,
      @Nullable String unit,
      SharedMeters.Source source) {
    return SharedMeters.register(
        registry,
        source,
        sources ->
            Gauge.builder("tegula." + name, sources, SharedMeters.Sources::value)
                .description(description)
                .tags(tags)
                .baseUnit(unit)
                .register(registry));
  }

  @Override
  public synchronized void close() {
    List.copyOf(ofKeyspaces.keySet()).forEach(this::removed);
    ofStore.forEach(SharedMeters::release);
    ofStore.clear();
  }
}
