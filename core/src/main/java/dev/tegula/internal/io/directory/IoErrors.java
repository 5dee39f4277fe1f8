package dev.tegula.internal.io.directory;

import static java.util.Objects.requireNonNull;

import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import java.io.File;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;

/** Turns the file system's errors into the store's. */
final class IoErrors {
  private static final List<String> FULL =
      List.of("No space left", "quota exceeded", "not enough space");

  interface Operation {
    void run() throws IOException;
  }

  private IoErrors() {}

  static void run(String action, Path path, Operation operation) {
    try {
      operation.run();
    } catch (IOException e) {
      throw of(action, path, e);
    }
  }

  static StoreException of(String action, Path path, IOException cause) {
    if (isFull(path, cause)) {
      return new StoreFullException(
          "No space to " + action + " " + path + ". Free some, and writes resume by themselves.",
          cause);
    }
    String reason = cause instanceof AccessDeniedException ? "permission denied" : cause.toString();
    return new StoreException("Could not " + action + " " + path + ": " + reason, cause);
  }

  /** Java gives no error number, and the message may be translated, so ask the volume as well. */
  private static boolean isFull(Path path, IOException cause) {
    if (FULL.stream().anyMatch(String.valueOf(cause.getMessage())::contains)) {
      return true;
    }
    if (!path.getFileSystem().equals(FileSystems.getDefault())) {
      return false;
    }
    File volume = requireNonNull(path.getParent() == null ? path : path.getParent()).toFile();
    return volume.canWrite() && volume.getTotalSpace() > 0 && volume.getUsableSpace() == 0;
  }
}
