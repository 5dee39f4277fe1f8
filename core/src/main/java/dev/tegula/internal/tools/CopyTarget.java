package dev.tegula.internal.tools;

import dev.tegula.StoreException;
import dev.tegula.internal.config.Config;
import dev.tegula.internal.config.OptionKeys;
import dev.tegula.internal.engine.StoreOpener;
import dev.tegula.internal.io.Chunks;
import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.util.Cleanup;
import dev.tegula.internal.version.Manifest;
import dev.tegula.internal.version.ManifestState;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import dev.tegula.spi.WritableFile;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * Empty storage that gets the files of a checkpoint or a backup. The manifest comes last, so a copy
 * that was cut short is refused as damaged.
 *
 * @param kind the name of its kind of storage
 */
public record CopyTarget(Storage storage, String kind) implements AutoCloseable {
  /** Returns the storage at a path, given {@link LiveFiles#storageOfCopy}. */
  public static CopyTarget at(Path path, Map<String, String> options) {
    StorageProvider provider = StoreOpener.providerFor(path, options);
    return new CopyTarget(
        provider.open(path, Config.resolve(options, Map.of(), path.toString())), provider.name());
  }

  /**
   * Locks the storage, has it filled, and writes the manifest. After a failure it is left empty.
   */
  public void fill(ManifestState state, Runnable copyFiles) {
    requireEmpty();
    storage.lock();
    requireEmpty();
    try (Manifest manifest = new Manifest(storage, bytes -> {})) {
      copyFiles.run();
      storage.syncNames();
      Map<String, String> options = new TreeMap<>(state.options());
      options.put(OptionKeys.STORAGE.key(), kind);
      manifest.rewrite(state.withOptions(options));
    } catch (RuntimeException | Error e) {
      Cleanup.after(e, this::discard);
      throw e;
    }
  }

  /** Writes and syncs a file. */
  public void write(String name, Placement placement, Consumer<Chunks.Sink> content) {
    try (WritableFile file = storage.create(name, placement)) {
      content.accept((bytes, length) -> file.append(bytes, 0, length));
      file.flush();
      file.sync();
    }
  }

  private void requireEmpty() {
    List<String> names = storage.list();
    if (!names.isEmpty()) {
      throw new StoreException(
          "%s already holds '%s'. Name an empty or new directory."
              .formatted(storage.location(), Collections.min(names)));
    }
  }

  private void discard() {
    storage.delete(FileNames.MANIFEST);
    storage.syncNames();
    storage.list().forEach(storage::delete);
  }

  @Override
  public void close() {
    storage.close();
  }
}
