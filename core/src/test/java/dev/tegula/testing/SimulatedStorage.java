package dev.tegula.testing;

import dev.tegula.CorruptionException;
import dev.tegula.StoreException;
import dev.tegula.StoreFullException;
import dev.tegula.StoreLockedException;
import dev.tegula.spi.Mapping;
import dev.tegula.spi.Placement;
import dev.tegula.spi.ReadableFile;
import dev.tegula.spi.Storage;
import dev.tegula.spi.WritableFile;
import dev.tegula.testing.SimulatedDisk.Operation;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One store's use of a {@link SimulatedDisk}. Everything happens under the disk's monitor. */
final class SimulatedStorage implements Storage {
  private static final String LOCK = "the lock";

  private final SimulatedDisk disk;
  private final SimulatedDisk.Observer observer;

  /** What the names of its handles start with. */
  private final String owner;

  private boolean locked;

  SimulatedStorage(SimulatedDisk disk, SimulatedDisk.Observer observer, String owner) {
    this.disk = disk;
    this.owner = owner;
    this.observer = observer;
  }

  private <T> T get(Operation operation, String name, Supplier<T> action) {
    synchronized (disk) {
      disk.require(locked || !operation.writes(), "a write without the lock");
      observer.before(operation, name);
      return action.get();
    }
  }

  private void run(Operation operation, String name, Runnable action) {
    get(
        operation,
        name,
        () -> {
          action.run();
          return null;
        });
  }

  @Override
  public List<String> list() {
    return get(Operation.LIST, "", disk::names);
  }

  @Override
  public void lock() {
    synchronized (disk) {
      if (disk.handles().contains(LOCK)) {
        throw new StoreLockedException("The simulated disk is in use.");
      }
      locked = disk.handles().add(LOCK);
    }
  }

  @Override
  public WritableFile create(String name, Placement placement) {
    return get(
        Operation.CREATE,
        name,
        () -> {
          SimulatedFile file = new SimulatedFile(new byte[0]);
          disk.change(null, name, file);
          return new Writer(name, file);
        });
  }

  @Override
  public WritableFile reopen(String name, Placement placement) {
    return get(Operation.OPEN, name, () -> new Writer(name, existing(name)));
  }

  @Override
  public void truncate(String name, long size) {
    run(Operation.DELETE, name, () -> existing(name).truncate((int) size));
  }

  private SimulatedFile existing(String name) {
    if (disk.file(name) == null) {
      throw new CorruptionException(name + " is missing.");
    }
    return disk.file(name);
  }

  @Override
  public ReadableFile open(String name) {
    return get(Operation.OPEN, name, () -> new Reader(name, existing(name)));
  }

  @Override
  public void rename(String from, String to) {
    run(Operation.RENAME, from, () -> disk.change(from, to, disk.file(from)));
  }

  @Override
  public void delete(String name) {
    run(
        Operation.DELETE,
        name,
        () -> {
          disk.require(!disk.handles().contains(name), "a deletion of a file that is open");
          if (disk.file(name) != null) {
            disk.change(name, null, disk.file(name));
          }
        });
  }

  @Override
  public void syncNames() {
    run(Operation.SYNC_NAMES, "", disk::syncNames);
  }

  @Override
  public long freeBytes() {
    return disk.reportedFree();
  }

  @Override
  public String location() {
    return "the simulated disk";
  }

  @Override
  public void close() {
    synchronized (disk) {
      if (locked) {
        locked = !disk.handles().remove(LOCK);
      }
    }
  }

  /** Something that must be closed exactly once, and not used afterwards. */
  private class Handle implements AutoCloseable {
    final String name;
    private boolean open = true;

    Handle(String name) {
      this.name = name;
      disk.handles().add(owner + name);
    }

    void requireOpen() {
      disk.require(open, "a use of a closed file");
    }

    @Override
    public void close() {
      synchronized (disk) {
        requireOpen();
        open = !disk.handles().remove(owner + name);
      }
    }
  }

  private final class Writer extends Handle implements WritableFile {
    private final SimulatedFile file;

    Writer(String name, SimulatedFile file) {
      super(name);
      this.file = file;
    }

    /** On a failure, leaves the file in the worst state that the contract allows. */
    private void attempt(Operation operation, Runnable action, Runnable onFailure) {
      synchronized (disk) {
        requireOpen();
        try {
          run(operation, name, action);
        } catch (StoreException e) {
          onFailure.run();
          throw e;
        }
      }
    }

    @Override
    public void append(byte[] bytes, int offset, int length) {
      attempt(
          Operation.APPEND,
          () -> {
            if (length > disk.free()) {
              throw new StoreFullException("No space to write " + name + ".");
            }
            file.append(bytes, offset, length);
          },
          () -> {
            file.append(
                bytes, offset, (int) Math.min(length % 3 == 0 ? length : length / 2, disk.free()));
            file.flush();
          });
    }

    @Override
    public void flush() {
      attempt(Operation.FLUSH, file::flush, () -> {});
    }

    @Override
    public void sync() {
      attempt(Operation.SYNC, file::sync, file::failSync);
    }

    @Override
    public void close() {
      synchronized (disk) {
        super.close();
        file.dropUnflushed();
      }
    }
  }

  private final class Reader extends Handle implements ReadableFile {
    private final SimulatedFile file;
    private final long size;

    Reader(String name, SimulatedFile file) {
      super(name);
      this.file = file;
      this.size = file.readable().limit();
    }

    @Override
    public long size() {
      return size;
    }

    @Override
    public void read(long position, byte[] into, int offset, int length) {
      run(
          Operation.READ,
          name,
          () -> {
            requireOpen();
            ByteBuffer bytes = name.endsWith(".log") ? file.appended() : file.readable();
            if (position + length > bytes.limit()) {
              throw new CorruptionException(name + " is cut short, at offset " + size() + ".");
            }
            bytes.get((int) position, into, offset, length);
          });
    }

    @Override
    public Optional<Mapping> map(long position, int length) {
      return get(
          Operation.MAP,
          name,
          () -> {
            byte[] copy = new byte[length];
            file.readable().get((int) position, copy);
            return Optional.of(new Copy(name, copy));
          });
    }
  }

  /** A mapping that turns to garbage when closed, so that a late read shows. */
  private final class Copy extends Handle implements Mapping {
    private final byte[] bytes;

    Copy(String name, byte[] bytes) {
      super(name);
      this.bytes = bytes;
    }

    @Override
    public ByteBuffer bytes() {
      return ByteBuffer.wrap(bytes);
    }

    @Override
    public void close() {
      super.close();
      Arrays.fill(bytes, (byte) 0xDB);
    }
  }
}
