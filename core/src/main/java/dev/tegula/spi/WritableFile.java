package dev.tegula.spi;

/** A file being appended to, by one thread at a time. Only {@link #sync} may overlap the rest. */
public interface WritableFile extends AutoCloseable {
  /** Appends a copy of the bytes. After a failure any part of them may have been written. */
  void append(byte[] bytes, int offset, int length);

  /**
   * Makes everything appended survive the death of the process. A table or a blob file need not
   * survive until both it and its name have been synced.
   */
  void flush();

  /**
   * Makes everything flushed survive power loss, except for the file's name: see {@link
   * Storage#syncNames}. After a failure the unsynced bytes may be gone, and a retry proves nothing.
   */
  void sync();

  /** Returns how many bytes storage has added to the file so far, to frame and align it. */
  default long padding() {
    return 0;
  }

  /** Returns how many more bytes a table can take and stay contiguous, which reads faster. */
  default long room() {
    return Long.MAX_VALUE;
  }

  /** Closes the file without flushing it. */
  @Override
  void close();
}
