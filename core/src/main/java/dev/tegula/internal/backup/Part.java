package dev.tegula.internal.backup;

import dev.tegula.CorruptionException;
import dev.tegula.internal.io.Chunks;
import dev.tegula.internal.io.FileLocation;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;

/**
 * A range of one of a store's files, kept as a file of the backup directory. A file that has grown
 * between backups has several.
 *
 * @param source a name for the store's file that is unique across all stores
 * @param checksum of the range
 */
record Part(String source, long from, long to, int checksum) {
  private static final Pattern NAME =
      Pattern.compile("\\p{XDigit}{16}-tegula-[-.a-z0-9]+\\.\\d+-\\d+\\.part");

  static String name(String source, long from, long to) {
    return source + "." + from + "-" + to + ".part";
  }

  static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  String name() {
    return name(source, from, to);
  }

  long length() {
    return to - from;
  }

  /** Returns whether a directory has a file of its name and size. */
  boolean isIn(Storage directory) {
    try (ReadableFile file = directory.open(name())) {
      return file.size() == length();
    } catch (CorruptionException missing) {
      return false;
    }
  }

  /**
   * Reads the part into a sink, and verifies it.
   *
   * @throws CorruptionException if it is missing or damaged, though the sink may have had some of
   *     it by then
   */
  void read(Storage directory, Transfer transfer, Chunks.Sink sink) {
    CRC32C crc = new CRC32C();
    try (ReadableFile file = directory.open(name())) {
      if (file.size() != length()) {
        throw damaged(directory, "has " + file.size() + " bytes instead of " + length());
      }
      Chunks.read(
          file,
          0,
          length(),
          transfer.chunkSize(),
          (bytes, length) -> {
            crc.update(bytes, 0, length);
            sink.accept(bytes, length);
            transfer.moved(length);
          });
    }
    if ((int) crc.getValue() != checksum) {
      throw damaged(directory, "fails its checksum");
    }
  }

  private CorruptionException damaged(Storage directory, String how) {
    return new CorruptionException(
        "%s %s. Delete it and take a new backup, which copies it again if the store still has it."
            .formatted(FileLocation.of(directory, name()), how));
  }
}
