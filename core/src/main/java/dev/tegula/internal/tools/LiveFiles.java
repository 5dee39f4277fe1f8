package dev.tegula.internal.tools;

import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.io.Chunks;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.LogHistory;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.StoreFile;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.Zones;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The files that make up a store at one point in time. None of them is deleted until this is
 * closed. One thread at a time.
 */
public final class LiveFiles implements AutoCloseable {
  private final Engine engine;
  private final List<ReadStates.Pin> pins = new ArrayList<>();

  /** The unflushed segments of a read-only store, by name. */
  private final Map<String, ReadableFile> segments = new HashMap<>();

  private final List<StoreFile> files = new ArrayList<>();
  private ManifestState state;
  private long position;

  private LiveFiles(Engine engine) {
    this.engine = engine;
    this.state = engine.versions.state();
  }

  /**
   * Captures files that hold every write made before the call. A writable store is flushed first.
   */
  public static LiveFiles of(Engine engine) {
    engine.pipeline.refuseReentry();
    engine.requireOpen();
    LiveFiles live = new LiveFiles(engine);
    try {
      // No keyspace may be dropped between the flush and the pins, or the copy would have the drop
      // but not the writes that came before it.
      return engine.keyspaces.exclusively(live::capture);
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, live::close);
      throw e;
    }
  }

  private LiveFiles capture() {
    if (!engine.isReadOnly()) {
      engine.flush();
    }
    state =
        engine.versions.exclusively(
            () -> {
              engine.keyspaces.all().forEach(tree -> pins.add(tree.readStates.pin()));
              return engine.versions.state();
            });
    position =
        engine.isReadOnly()
            ? engine.position()
            : state.history().positionAfter(state.flushPoint().sequence());
    Set<String> present = Set.copyOf(engine.location.storage().list());
    StoreFile.of(state).stream()
        .filter(file -> !file.isOptional() || present.contains(file.name()))
        .forEach(files::add);
    engine
        .replayed()
        .forEach(
            (name, length) -> {
              segments.put(name, engine.location.walStorage().open(name));
              files.add(new StoreFile(name, length, true, new Placement.Values()));
            });
    return this;
  }

  /** Returns the manifest of a copy, which keeps its log beside its tables. */
  public ManifestState stateOfCopy() {
    Map<String, String> options = new TreeMap<>(state.options());
    options.put(OptionKeys.LOG_DIRECTORY.key(), "");
    return state.withOptions(options).with(state.history().ofCopy());
  }

  /**
   * Returns the options that choose storage for a copy: zones like the store's, if the strategy of
   * any keyspace needs them.
   */
  public Map<String, String> storageOfCopy() {
    Config neediest =
        engine.keyspaces.all().stream()
            .map(LsmTree::config)
            .filter(config -> Providers.needsZones(config.asMap()))
            .findFirst()
            .orElse(engine.config());
    Map<String, String> options =
        new TreeMap<>(Map.of(OptionKeys.STRATEGY.key(), neediest.get(OptionKeys.STRATEGY)));
    engine
        .location
        .storage()
        .zones()
        .ifPresent(
            zones -> {
              options.put(Zones.SIZE.key(), Long.toString(zones.zoneBytes()));
              options.put(Zones.COUNT.key(), Integer.toString(zones.list().size()));
            });
    return options;
  }

  /** Returns the {@linkplain LogHistory position} of the last commit that the files have. */
  public long position() {
    return position;
  }

  public List<StoreFile> files() {
    return files;
  }

  /** Hard-links a file that will never change into other storage. Returns false if it cannot. */
  boolean link(StoreFile file, Storage into) {
    engine.requireOpen();
    return !file.mayGrow() && engine.location.storage().link(file.name(), into);
  }

  /** Returns how much of a file a copy needs. */
  public long lengthOf(StoreFile file) {
    if (!file.isOptional()) {
      return file.length();
    }
    try (ReadableFile whole = engine.location.storage().open(file.name())) {
      return whole.size();
    }
  }

  /**
   * Reads a range of a file, in pieces of up to {@code size} bytes. It throws once the store is
   * closing, since closing waits for this object's pins.
   */
  public void read(StoreFile file, long from, long to, int size, Chunks.Sink sink) {
    Chunks.Sink whileOpen =
        (bytes, length) -> {
          engine.requireOpen();
          sink.accept(bytes, length);
        };
    ReadableFile segment = segments.get(file.name());
    if (segment != null) {
      Chunks.read(segment, from, to, size, whileOpen);
    } else {
      try (ReadableFile source = engine.location.storage().open(file.name())) {
        Chunks.read(source, from, to, size, whileOpen);
      }
    }
  }

  @Override
  public void close() {
    Cleanup.runAll(
        Stream.<Runnable>concat(
                segments.values().stream().map(file -> file::close),
                pins.stream().map(pin -> pin::close))
            .toList());
  }
}
