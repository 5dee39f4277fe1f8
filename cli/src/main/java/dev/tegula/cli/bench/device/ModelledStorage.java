package dev.tegula.cli.bench.device;

import dev.tegula.spi.Mapping;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Passes every call to other storage, and then waits as long as a {@link Device} would take. Each
 * file is taken to be contiguous, and every byte that is appended reaches the device. Nothing is
 * mapped, so that every read is seen. Thread-safe.
 */
final class ModelledStorage implements Storage {
  /** A file's identity, which survives a rename, and its size. */
  private record Inode(long id, AtomicLong size) {}

  private final Storage files;
  private final Device device;
  private final CachedPages cache;
  private final Map<String, Inode> inodes = new ConcurrentHashMap<>();
  private final AtomicLong ids = new AtomicLong();

  ModelledStorage(Storage files, Device device, long cacheBytes) {
    this.files = files;
    this.device = device;
    this.cache = new CachedPages(cacheBytes, device.model.burstBytes());
  }

  private Inode inodeOf(String name) {
    return inodes.computeIfAbsent(
        name,
        absent -> {
          try (ReadableFile file = files.open(name)) {
            return new Inode(ids.incrementAndGet(), new AtomicLong(file.size()));
          }
        });
  }

  private void forget(@Nullable Inode inode) {
    if (inode != null) {
      cache.remove(inode.id, inode.size.get());
    }
  }

  @Override
  public WritableFile create(String name, Placement placement) {
    WritableFile file = files.create(name, placement);
    Inode inode = new Inode(ids.incrementAndGet(), new AtomicLong());
    forget(inodes.put(name, inode));
    return new Appender(file, inode);
  }

  @Override
  public WritableFile reopen(String name, Placement placement) {
    Inode inode = inodeOf(name);
    return new Appender(files.reopen(name, placement), inode);
  }

  @Override
  public ReadableFile open(String name) {
    Inode inode = inodeOf(name);
    return new Reader(files.open(name), inode);
  }

  @Override
  public void truncate(String name, long size) {
    files.truncate(name, size);
    inodeOf(name).size.set(size);
  }

  @Override
  public void rename(String from, String to) {
    files.rename(from, to);
    Inode moved = inodes.remove(from);
    forget(moved == null ? inodes.remove(to) : inodes.put(to, moved));
  }

  @Override
  public void delete(String name) {
    files.delete(name);
    forget(inodes.remove(name));
  }

  @Override
  public void syncNames() {
    device.sync(files::syncNames);
  }

  @Override
  public List<String> list() {
    return files.list();
  }

  @Override
  public void lock() {
    files.lock();
  }

  @Override
  public long freeBytes() {
    return files.freeBytes();
  }

  @Override
  public String location() {
    return files.location();
  }

  @Override
  public void close() {
    files.close();
  }

  private final class Appender implements WritableFile {
    private final WritableFile file;
    private final Inode inode;

    /**
     * The offset up to which the file has been written to the device. It is atomic because a sync
     * may run concurrently with an append.
     */
    private final AtomicLong writtenBack;

    Appender(WritableFile file, Inode inode) {
      this.file = file;
      this.inode = inode;
      this.writtenBack = new AtomicLong(inode.size.get());
    }

    @Override
    public void append(byte[] bytes, int offset, int length) {
      file.append(bytes, offset, length);
      long end = inode.size.addAndGet(length);
      cache.add(inode.id, end - length, length);
      if (end - writtenBack.get() >= device.model.burstBytes()) {
        writeBack();
      }
    }

    private void writeBack() {
      long end = inode.size.get();
      long start = writtenBack.getAndAccumulate(end, Math::max);
      if (end > start) {
        device.write(inode.id, start, end - start);
      }
    }

    @Override
    public void flush() {
      file.flush();
    }

    @Override
    public void sync() {
      writeBack();
      device.sync(file::sync);
    }

    @Override
    public void close() {
      writeBack();
      file.close();
    }
  }

  private final class Reader implements ReadableFile {
    private final ReadableFile file;
    private final Inode inode;

    Reader(ReadableFile file, Inode inode) {
      this.file = file;
      this.inode = inode;
    }

    @Override
    public long size() {
      return file.size();
    }

    @Override
    public void read(long position, byte[] into, int offset, int length) {
      file.read(position, into, offset, length);
      cache
          .read(inode.id, position, length, inode.size.get())
          .ifPresent(miss -> device.read(inode.id, miss.position(), miss.length()));
    }

    @Override
    public Optional<Mapping> map(long position, int length) {
      return Optional.empty();
    }

    @Override
    public void close() {
      file.close();
    }
  }
}
