package dev.tegula.internal.io.directory;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** Names the processes that have a store open, where {@code /proc} shows them to this user. */
public final class FileHolders {
  private FileHolders() {}

  /**
   * Returns a phrase such as "process 4242 (java)" for the holders of a device, or of a directory's
   * lock.
   */
  public static Optional<String> of(Path store) {
    try {
      Path held =
          (Files.isDirectory(store) ? store.resolve(DirectoryLock.LOCK) : store).toRealPath();
      return ProcessHandle.allProcesses()
          .filter(process -> holds(process, held))
          .map(FileHolders::describe)
          .reduce((some, another) -> some + " and " + another);
    } catch (IOException e) {
      return Optional.empty();
    }
  }

  private static boolean holds(ProcessHandle process, Path file) {
    try (Stream<Path> descriptors =
        Files.list(Path.of("/proc", Long.toString(process.pid()), "fd"))) {
      return descriptors.anyMatch(descriptor -> leadsTo(descriptor, file));
    } catch (IOException | UncheckedIOException e) {
      return false;
    }
  }

  /** It only reads the link, since closing a file would release this process's own lock on it. */
  private static boolean leadsTo(Path descriptor, Path file) {
    try {
      return Files.readSymbolicLink(descriptor).equals(file);
    } catch (IOException e) {
      return false;
    }
  }

  private static String describe(ProcessHandle process) {
    return "process "
        + process.pid()
        + process
            .info()
            .command()
            .map(command -> " (" + Path.of(command).getFileName() + ")")
            .orElse("");
  }
}
