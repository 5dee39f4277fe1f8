package dev.tegula.internal.engine;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.DoubleSupplier;
import java.util.function.Function;

/**
 * The meters that stores have registered. Two stores get the same meter if they have the same name,
 * or if a filter drops the tag that tells them apart. It then reports their sum, and stays until
 * the last of them lets go of it. The class's monitor guards all state.
 */
final class SharedMeters {
  /** What one store adds to a meter. A timer has both figures, and anything else only the first. */
  record Source(DoubleSupplier value, DoubleSupplier nanos) {}

  /** The sources of one meter, which reads their sum. */
  static final class Sources {
    private final List<Source> all = new CopyOnWriteArrayList<>();

    double value() {
      return all.stream().mapToDouble(source -> source.value.getAsDouble()).sum();
    }

    double nanos() {
      return all.stream().mapToDouble(source -> source.nanos.getAsDouble()).sum();
    }
  }

  /** A store's use of a meter. */
  record Use<M extends Meter>(MeterRegistry registry, M meter, Source source) {}

  /** This also keeps the sources reachable, since a meter holds them weakly. */
  private static final IdentityHashMap<Meter, Sources> IN_USE = new IdentityHashMap<>();

  private SharedMeters() {}

  static synchronized <M extends Meter> Use<M> register(
      MeterRegistry registry, Source source, Function<Sources, M> registration) {
    Sources fresh = new Sources();
    M meter = registration.apply(fresh);
    IN_USE.computeIfAbsent(meter, first -> fresh).all.add(source);
    return new Use<>(registry, meter, source);
  }

  static synchronized void release(Use<?> use) {
    List<Source> sources = requireNonNull(IN_USE.get(use.meter)).all;
    sources.remove(use.source);
    if (sources.isEmpty()) {
      IN_USE.remove(use.meter);
      use.registry.remove(use.meter);
    }
  }
}
