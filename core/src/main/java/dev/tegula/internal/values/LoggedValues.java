package dev.tegula.internal.values;

import dev.tegula.internal.entry.Address;
import dev.tegula.internal.entry.ValueSource;
import dev.tegula.internal.format.Origin;
import dev.tegula.internal.log.SegmentFiles;
import dev.tegula.spi.ReadableFile;
import org.jspecify.annotations.Nullable;

/**
 * The values of one memtable, read by position from a segment that may still be growing. The file
 * is opened when first needed, under the monitor, and cannot be deleted from then until close.
 */
public final class LoggedValues implements ValueSource, AutoCloseable {
  private final SegmentFiles files;
  private final long segment;
  private final Origin origin;
  private volatile @Nullable ReadableFile file;

  public LoggedValues(SegmentFiles files, long segment) {
    this.files = files;
    this.segment = segment;
    this.origin = files.origin(segment);
  }

  public long segment() {
    return segment;
  }

  /** Opens the file, as must be done before the log may discard it. */
  public ReadableFile hold() {
    ReadableFile open = file;
    return open == null ? open() : open;
  }

  private synchronized ReadableFile open() {
    ReadableFile open = file;
    if (open == null) {
      open = files.open(segment);
      file = open;
    }
    return open;
  }

  @Override
  public byte[] read(byte[] key, Address address) {
    return Fetch.from(hold(), origin, address.offset(), Long.MAX_VALUE, key, address);
  }

  @Override
  public void warm(int keyLength, Address address, byte[] scratch) {
    Fetch.warm(hold(), address.offset(), keyLength, address, scratch);
  }

  @Override
  public synchronized void close() {
    ReadableFile open = file;
    file = null;
    if (open != null) {
      open.close();
      files.release(segment);
    }
  }
}
