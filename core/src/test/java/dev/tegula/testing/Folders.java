package dev.tegula.testing;

import com.google.common.hash.Hashing;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Looks at and copies the files of a store from outside. */
public final class Folders {
  private Folders() {}

  public static List<Path> files(Path folder, String suffix) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  public static long size(Path folder) throws IOException {
    return files(folder, "").stream().mapToLong(file -> file.toFile().length()).sum();
  }

  /** Returns a digest of each file, by name. */
  public static Map<String, String> fingerprint(Path folder) throws IOException {
    Map<String, String> digests = new TreeMap<>();
    for (Path file : files(folder, "")) {
      digests.put(
          file.getFileName().toString(),
          Hashing.sha256().hashBytes(Files.readAllBytes(file)).toString());
    }
    return digests;
  }

  /** Copies a folder. Of an open and idle store, that gives what killing its process would. */
  public static Path copy(Path from, Path to) throws IOException {
    Files.createDirectories(to);
    for (Path file : files(from, "")) {
      if (Files.isDirectory(file)) {
        copy(file, to.resolve(file.getFileName()));
      } else {
        Files.copy(file, to.resolve(file.getFileName()));
      }
    }
    return to;
  }

  public static void flipByte(Path file, long offset) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.seek(offset);
      int old = bytes.read();
      bytes.seek(offset);
      bytes.write(old ^ 0x10);
    }
  }
}
