package dev.tegula.internal.tools;

import dev.tegula.internal.engine.Engine;
import dev.tegula.internal.io.Chunks;
import dev.tegula.internal.version.StoreFile;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;

/**
 * Copies a consistent set of a store's files to empty storage, hard-linking those that will never
 * change.
 */
public final class Checkpoint {
  private Checkpoint() {}

  public static void write(Engine engine, Path path) {
    write(engine, options -> CopyTarget.at(path, options));
  }

  /**
   * Writes a checkpoint to the target that {@code targets} opens for the options of {@link
   * LiveFiles#storageOfCopy}, and closes that target.
   */
  public static void write(Engine engine, Function<Map<String, String>, CopyTarget> targets) {

    try (LiveFiles live = LiveFiles.of(engine);
        CopyTarget target = targets.apply(live.storageOfCopy())) {
      // A file that went on growing would differ from the copy that has its name.
      engine
          .keyspaces
          .all()
          .forEach(tree -> tree.versions.tableFiles.endAppends(tree.versions.nextRun()));
      target.fill(live.stateOfCopy(), () -> live.files().forEach(file -> copy(live, file, target)));
    }
  }

  private static void copy(LiveFiles live, StoreFile file, CopyTarget target) {
    if (!live.link(file, target.storage())) {
      target.write(
          file.name(),
          file.placement(),
          sink -> live.read(file, 0, live.lengthOf(file), Chunks.SIZE, sink));
    }
  }
}
