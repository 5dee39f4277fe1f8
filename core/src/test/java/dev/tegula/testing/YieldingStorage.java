package dev.tegula.testing;

import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.spi.Zones;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Offers a {@link SeededScheduler} a yield point before a table, cluster or blob file is created,
 * appended to or synced, and after it is closed. It is used by one thread at a time.
 *
 * <p>A task must not be suspended while it holds anything that another thread could block on, since
 * nothing would resume it. The engine holds no lock while it writes these files, but does for the
 * WAL and the manifest. On zones an open file holds its zone, and other writers may block until it
 * is closed, so there a task yields only between files.
 */
final class YieldingStorage implements Storage {
  private final Storage storage;
  private final SeededScheduler scheduler;
  private int openFiles;

  YieldingStorage(Storage storage, SeededScheduler scheduler) {
    this.storage = storage;
    this.scheduler = scheduler;
  }

  private void yieldPoint() {
    if (storage.zones().isEmpty() || (openFiles == 0 && !pausesMerges())) {
      scheduler.maybeYield();
    }
  }

  /** A merge would wait for such a flush while it holds a zone. Only real time ends that wait. */
  private static boolean pausesMerges() {
    return StackWalker.getInstance()
        .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".FlushPause")));
  }

  private WritableFile write(Placement placement, Supplier<WritableFile> opener) {
    if (!(placement instanceof Placement.Table || placement instanceof Placement.Values)) {
      return opener.get();
    }
    yieldPoint();
    WritableFile file = opener.get();
    openFiles++;
    return new YieldingFile(file);
  }

  @Override
  public WritableFile create(String name, Placement placement) {
    return write(placement, () -> storage.create(name, placement));
  }

  @Override
  public WritableFile reopen(String name, Placement placement) {
    return write(placement, () -> storage.reopen(name, placement));
  }

  @Override
  public List<String> list() {
    return storage.list();
  }

  @Override
  public void lock() {
    storage.lock();
  }

  @Override
  public void truncate(String name, long size) {
    storage.truncate(name, size);
  }

  @Override
  public ReadableFile open(String name) {
    return storage.open(name);
  }

  @Override
  public void rename(String from, String to) {
    storage.rename(from, to);
  }

  @Override
  public boolean link(String name, Storage into) {
    return storage.link(name, into);
  }

  @Override
  public void delete(String name) {
    storage.delete(name);
  }

  @Override
  public void syncNames() {
    storage.syncNames();
  }

  @Override
  public Optional<Zones> zones() {
    return storage.zones();
  }

  @Override
  public long freeBytes() {
    return storage.freeBytes();
  }

  @Override
  public String location() {
    return storage.location();
  }

  @Override
  public void close() {
    storage.close();
  }

  private final class YieldingFile implements WritableFile {
    private final WritableFile file;

    YieldingFile(WritableFile file) {
      this.file = file;
    }

    @Override
    public void append(byte[] bytes, int offset, int length) {
      yieldPoint();
      file.append(bytes, offset, length);
    }

    @Override
    public void flush() {
      file.flush();
    }

    @Override
    public void sync() {
      yieldPoint();
      file.sync();
    }

    @Override
    public long padding() {
      return file.padding();
    }

    @Override
    public long room() {
      return file.room();
    }

    @Override
    public void close() {
      openFiles--;
      file.close();
      yieldPoint();
    }
  }
}
