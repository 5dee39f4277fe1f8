package dev.tegula.internal.tools;

import dev.tegula.StoreException;
import dev.tegula.internal.blob.BlobFileMetadata;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.config.Providers;
import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.engine.StoreOpener;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.key.RunNotes;
import dev.tegula.internal.keyspace.LsmTree;
import dev.tegula.internal.read.ReadStates;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.internal.version.Quarantine;
import dev.tegula.internal.version.TreeState;
import dev.tegula.internal.version.VersionEdit;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Run;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import dev.tegula.spi.WritableFile;
import dev.tegula.spi.Zones;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;

/**
 * Copies the files of one version to empty storage, linking those that will never change. The
 * manifest comes last, so a copy that was cut short is refused as damaged.
 *
 * @param kind the name of the target's kind of storage
 */
public record Checkpoint(Engine engine, Storage target, String kind) {
  private static final int PIECE = 1 << 20;

  /** Makes a checkpoint at a path, on zones if the strategy of any keyspace needs them. */
  public static void write(Engine engine, Path path) {
    Config neediest =
        engine.keyspaces.all().stream()
            .map(LsmTree::config)
            .filter(config -> Providers.needsZones(config.asMap()))
            .findFirst()
            .orElse(engine.config());
    Map<String, String> options =
        new TreeMap<>(Map.of(OptionKeys.STRATEGY.key(), neediest.get(OptionKeys.STRATEGY)));
    Zones zones = engine.location.storage().zones().orElse(null);
    if (zones != null) {
      options.put(Zones.SIZE.key(), Long.toString(zones.zoneBytes()));
      options.put(Zones.COUNT.key(), Integer.toString(zones.list().size()));
    }
    StorageProvider provider = StoreOpener.providerFor(path, options);
    try (Storage target = provider.open(path, Config.resolve(options, Map.of(), path.toString()))) {
      new Checkpoint(engine, target, provider.name()).write();
    }
  }

  public void write() {
    engine.pipeline.refuseReentry();
    engine.requireOpen();
    requireEmptyTarget();
    target.lock();
    requireEmptyTarget();
    List<ReadStates.Pin> pins = new ArrayList<>();
    try {
      // A drop between the flush and the pins would be copied without the writes that came before
      // it.
      Runnable copying =
          engine.keyspaces.exclusively(
              () -> {
                long flushed = engine.isReadOnly() ? Long.MAX_VALUE : engine.flush();
                // A file that went on growing would differ from the copy that has its name.
                engine
                    .keyspaces
                    .all()
                    .forEach(tree -> tree.versions.tableFiles.endAppends(tree.versions.nextRun()));
                ManifestState state = engine.versions.exclusively(() -> pinAll(pins));
                return () -> copy(state, flushed);
              });
      copying.run();
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, this::discard);
      throw e;
    } finally {
      pins.forEach(ReadStates.Pin::close);
    }
  }

  /**
   * Pins the files of every keyspace, and returns the state that names them. Nothing may be
   * committed meanwhile.
   */
  private ManifestState pinAll(List<ReadStates.Pin> pins) {
    engine.keyspaces.all().forEach(tree -> pins.add(tree.readStates.pin()));
    return engine.versions.state();
  }

  private void discard() {
    target.delete(FileNames.MANIFEST);
    target.syncNames();
    target.list().forEach(target::delete);
  }

  private void copy(ManifestState state, long flushed) {
    Storage source = engine.location.storage();
    Set<String> present = new HashSet<>(source.list());
    for (TreeState tree : state.trees().values()) {
      copyTables(source, tree, state.names(), present);
      for (BlobFileMetadata blobs : tree.blobs()) {
        // A segment that was kept after our own flush may still be open for writing.
        boolean finished = !blobs.logged() || blobs.lastSequence() <= flushed;
        copy(
            source, blobs.fileName(state.names()), finished, blobs.bytes(), new Placement.Values());
      }
    }
    if (engine.isReadOnly()) {
      Storage logs = engine.location.walStorage();
      for (long number :
          state.names().logsIn(logs.list()).tailSet(state.flushPoint().firstSegment())) {
        copy(logs, state.names().log(number), false, Long.MAX_VALUE, new Placement.Values());
      }
    }
    target.syncNames();
    Map<String, String> options = new TreeMap<>(state.options());
    options.put(OptionKeys.STORAGE.key(), kind);
    options.put(OptionKeys.LOG_DIRECTORY.key(), "");
    try (Manifest manifest = new Manifest(target, bytes -> {})) {
      manifest.rewrite(state.withOptions(options));
    }
  }

  private void copyTables(Storage source, TreeState state, FileNames names, Set<String> present) {
    Map<Long, VersionEdit.Placed> lastOfFile = new TreeMap<>();
    Comparator<VersionEdit.Placed> byOffset = Comparator.comparingLong(each -> each.run().offset());
    for (VersionEdit.Placed placed : state.runs()) {
      lastOfFile.merge(placed.run().file(), placed, BinaryOperator.maxBy(byOffset));
    }
    for (Quarantine damaged : state.quarantined()) {
      // It may be missing or cut short, so it is copied as it is.
      String name = names.table(damaged.run().file());
      if (present.remove(name)) {
        copy(source, name, true, Long.MAX_VALUE, new Placement.Table(damaged.level()));
      }
      lastOfFile.remove(damaged.run().file());
    }
    for (VersionEdit.Placed placed : lastOfFile.values()) {
      Run run = placed.run();
      boolean growing = RunNotes.of(run).growing();
      Placement placement = new Placement.Table(placed.level(), growing ? run.file() : 0);
      copy(source, names.table(run.file()), !growing, run.offset() + run.bytes(), placement);
      String summary = names.cluster(run.summary());
      if (present.remove(summary)) {
        copy(source, summary, true, Long.MAX_VALUE, new Placement.Table(placed.level()));
      }
    }
  }

  /** Copies {@code length} bytes of a file, or all of it for {@code Long.MAX_VALUE}. */
  private void copy(
      Storage source, String name, boolean linkable, long length, Placement placement) {
    engine.requireOpen();
    if (linkable && source.link(name, target)) {
      return;
    }
    try (ReadableFile from = source.open(name);
        WritableFile to = target.create(name, placement)) {
      long end = length == Long.MAX_VALUE ? from.size() : length;
      byte[] piece = new byte[(int) Math.min(end, PIECE)];
      for (long done = 0; done < end; done += PIECE) {
        engine.requireOpen();
        int size = (int) Math.min(PIECE, end - done);
        from.read(done, piece, 0, size);
        to.append(piece, 0, size);
      }
      to.flush();
      to.sync();
    }
  }

  private void requireEmptyTarget() {
    List<String> names = target.list();
    if (!names.isEmpty()) {
      throw new StoreException(
          "%s already holds '%s'. Name an empty or new directory."
              .formatted(target.location(), Collections.min(names)));
    }
  }
}
