package dev.tegula.internal.version;

import dev.tegula.internal.io.FileNames;
import dev.tegula.internal.io.FormatHeader;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads a manifest that another process is writing, and decodes it only when it has changed.
 * Thread-safe.
 */
public final class ManifestWatcher {
  /**
   * This reaches the checksum of the first record, which tells one rewrite of the file from
   * another.
   */
  private static final int HEAD = FormatHeader.SIZE + Long.BYTES;

  private final Storage storage;
  private byte[] head = {};
  private long size;
  private Manifest.@Nullable Contents contents;

  /** Takes storage whose open files stay the same when another is renamed over them. */
  public ManifestWatcher(Storage storage) {
    this.storage = storage;
  }

  /** Returns what the manifest has now, as the same object for as long as that is unchanged. */
  public synchronized Manifest.Contents read() {
    try (ReadableFile file = storage.open(FileNames.MANIFEST)) {
      byte[] found = new byte[(int) Math.min(HEAD, file.size())];
      file.read(0, found, 0, found.length);
      if (contents == null || file.size() != size || !Arrays.equals(found, head)) {
        contents = Manifest.read(storage, file);
        head = found;
        size = file.size();
      }
      return contents;
    }
  }
}
