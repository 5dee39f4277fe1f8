package dev.tegula.ycsb;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * An engine that the clients of one directory share: the first opens it and the last closes it.
 *
 * <p>The lock on {@code OPEN} guards that map and every count of users. It is held while an engine
 * opens or closes, so a late client never meets a directory that is still locked.
 */
final class SharedEngine {
  private static final Map<Path, SharedEngine> OPEN = new HashMap<>();

  private final Path directory;
  private final Engine engine;
  private int users;

  private SharedEngine(Path directory, Engine engine) {
    this.directory = directory;
    this.engine = engine;
  }

  static SharedEngine acquire(Path directory, Function<Path, Engine> opener) {
    synchronized (OPEN) {
      SharedEngine shared =
          OPEN.computeIfAbsent(
              directory.toAbsolutePath().normalize(),
              path -> new SharedEngine(path, opener.apply(path)));
      shared.users++;
      return shared;
    }
  }

  Engine engine() {
    return engine;
  }

  void release() {
    synchronized (OPEN) {
      if (--users == 0) {
        OPEN.remove(directory);
        engine.close();
      }
    }
  }
}
