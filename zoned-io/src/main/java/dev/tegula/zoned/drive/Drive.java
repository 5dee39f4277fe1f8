package dev.tegula.zoned.drive;

import dev.tegula.StoreException;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.device.ZoneReport.Condition;
import dev.tegula.zoned.drive.ffi.Libc;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import jnr.ffi.Pointer;
import org.jspecify.annotations.Nullable;

/**
 * A physical zoned drive, on top of either back end's {@link DriveCommands}. It owns the commands
 * and its buffers.
 *
 * <p>It checks every rule of {@link ZoneDevice} itself, because drives do not: a write past the end
 * of a zone spills into the next, a read past the write pointer returns filler, and a host-aware
 * drive accepts writes anywhere.
 *
 * <ol>
 *   <li>Every native call holds {@code closeLock} shared, and closing holds it exclusively. So no
 *       call uses a freed handle or a reused descriptor.
 *   <li>{@code known} caches each zone's state. An element is null after a failed command, which
 *       may have been partly carried out. Only the thread that is changing a zone sets its element.
 * </ol>
 */
final class Drive implements ZoneDevice {
  private final String location;
  private final DriveCommands commands;
  private final DriveLimits limits;
  private final AlignedBufferPool buffers;
  private final WriteCacheTracker cache;
  private final int maxWrite;
  private final long[] starts;
  private final AtomicReferenceArray<@Nullable ZoneDescriptor> known;
  private final ReadWriteLock closeLock = new ReentrantReadWriteLock();
  private boolean closed;

  private Drive(
      String location,
      DriveCommands commands,
      DriveLimits limits,
      AlignedBufferPool buffers,
      List<ZoneDescriptor> zones) {
    this.location = location;
    this.commands = commands;
    this.limits = limits;
    this.buffers = buffers;
    this.cache = new WriteCacheTracker(commands);
    int block = limits.blockSize();
    this.maxWrite =
        Math.max(block, (int) Math.min(limits.maxWrite(), AlignedBufferPool.SIZE) & -block);
    this.starts = zones.stream().mapToLong(ZoneDescriptor::start).toArray();
    this.known = new AtomicReferenceArray<>(zones.size());
    for (int zone = 0; zone < starts.length; zone++) {
      known.set(zone, zones.get(zone));
      // The previous process may have died with unflushed changes in the drive's cache.
      if (zones.get(zone).report().pointer() > 0) {
        cache.afterWrite(zone);
      } else {
        cache.afterChange(zone);
      }
    }
  }

  /**
   * Reads the drive's zones. On success the result owns {@code commands}, and on failure the caller
   * still does.
   */
  static Drive open(String location, DriveCommands commands, DriveLimits limits, Libc libc)
      throws ErrnoException {
    int block = limits.blockSize();
    if (limits.size() <= 0
        || Integer.bitCount(block) != 1
        || block < DriveCommands.SECTOR
        || block > AlignedBufferPool.SIZE) {
      throw new ErrnoException(
          ErrnoException.EINVAL,
          "it reports %d bytes in blocks of %d, which cannot be used. Check how it is formatted"
              .formatted(limits.size(), block));
    }
    List<ZoneDescriptor> zones;
    try (AlignedBufferPool scratch = new AlignedBufferPool(libc)) {
      zones = ZoneReporter.all(commands, scratch, limits.size());
    }
    return new Drive(location, commands, limits, new AlignedBufferPool(libc), zones);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public int blockSize() {
    return limits.blockSize();
  }

  @Override
  public int maxActive() {
    return limits.maxActive();
  }

  @Override
  public List<ZoneReport> report() {
    closeLock.readLock().lock();
    try {
      checkOpen();
      return ZoneReporter.all(commands, buffers, limits.size()).stream()
          .map(ZoneDescriptor::report)
          .toList();
    } catch (ErrnoException | RuleViolation e) {
      throw failed("report the zones of", e);
    } finally {
      closeLock.readLock().unlock();
    }
  }

  @Override
  public void write(int zone, long offset, byte[] bytes, int from, int length) {
    run(
        "write",
        zone,
        () -> {
          ZoneDescriptor state = writable(zone);
          checkTransfer(state, offset, bytes, from, length);
          long pointer = state.report().pointer();
          if (offset != pointer) {
            throw new RuleViolation("offset " + offset + " is not at its pointer, " + pointer);
          }
          if (length > 0) {
            append(zone, state, bytes, from, length);
          }
        });
  }

  private void append(int zone, ZoneDescriptor state, byte[] bytes, int from, int length)
      throws ErrnoException {
    long offset = state.report().pointer();
    ZoneDescriptor after = null;
    Pointer buffer = buffers.take();
    cache.beforeWrite(zone);
    try {
      int done = 0;
      while (done < length) {
        int count = Math.min(length - done, maxWrite);
        buffer.put(0, bytes, from + done, count);
        done += writeSome(state.start(), offset + done, buffer, count);
      }
      after = state.at(offset + length);
    } finally {
      known.set(zone, after);
      cache.afterWrite(zone);
      buffers.give(buffer);
    }
  }

  private int writeSome(long start, long offset, Pointer buffer, int count) throws ErrnoException {
    try {
      return moved(commands.write(start + offset, buffer, count), count);
    } catch (ErrnoException e) {
      if (e.errno() != ErrnoException.EINTR) {
        throw e;
      }
      // An interrupted SCSI command may have been carried out, so check the write pointer before
      // repeating it.
      long done = ZoneReporter.one(commands, buffers, start).report().pointer() - offset;
      return done == 0 ? 0 : moved(done, count);
    }
  }

  @Override
  public void read(int zone, long offset, byte[] into, int from, int length) {
    run(
        "read",
        zone,
        () -> {
          ZoneDescriptor state = state(zone);
          checkTransfer(state, offset, into, from, length);
          ZoneReport report = state.report();
          if (offset + length > report.pointer()) {
            throw new RuleViolation(
                "%d bytes at offset %d go past its write pointer, %d; it is %s"
                    .formatted(length, offset, report.pointer(), name(report.condition())));
          }
          fetch(state.start() + offset, into, from, length);
        });
  }

  private void fetch(long start, byte[] into, int from, int length) throws ErrnoException {
    Pointer buffer = buffers.take();
    try {
      int done = 0;
      while (done < length) {
        long position = start + done;
        int asked = Math.min(length - done, AlignedBufferPool.SIZE);
        int count =
            moved(NativeCall.uninterrupted(() -> commands.read(position, buffer, asked)), asked);
        buffer.get(0, into, from + done, count);
        done += count;
      }
    } finally {
      buffers.give(buffer);
    }
  }

  /**
   * Checks a transfer's byte count. A short transfer is fine, but one of zero bytes would be
   * retried forever.
   */
  private int moved(long count, int asked) throws ErrnoException {
    if (count <= 0 || count > asked) {
      throw new ErrnoException(
          ErrnoException.EIO,
          "the drive moved " + count + " of " + asked + " bytes. See the kernel's log");
    }
    return (int) count;
  }

  @Override
  public void sync(int zone) {
    run("sync", zone, () -> cache.sync(zone));
  }

  @Override
  public void finish(int zone) {
    run(
        "finish",
        zone,
        () -> {
          ZoneDescriptor state = writable(zone);
          if (state.report().condition() != Condition.FULL) {
            change(zone, state.at(state.report().capacity()), () -> commands.finish(state));
          }
        });
  }

  @Override
  public void reset(int zone) {
    run(
        "reset",
        zone,
        () -> {
          ZoneDescriptor state = writable(zone);
          // Reset even an empty zone, since the kernel's cached write pointer may be stale.
          change(zone, state.at(0), () -> commands.reset(state));
          cache.afterReset(zone);
        });
  }

  private void change(int zone, ZoneDescriptor wanted, Action command) throws ErrnoException {
    ZoneDescriptor after = null;
    try {
      after =
          NativeCall.uninterrupted(
              () -> {
                command.run();
                return wanted;
              });
    } finally {
      known.set(zone, after);
      cache.afterChange(zone);
    }
  }

  @Override
  public void close() {
    closeLock.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        buffers.close();
        commands.close();
      }
    } catch (ErrnoException e) {
      throw failed("close", e);
    } finally {
      closeLock.writeLock().unlock();
    }
  }

  private void run(String verb, int zone, Action action) {
    closeLock.readLock().lock();
    try {
      checkOpen();
      if (zone < 0 || zone >= starts.length) {
        throw new RuleViolation("the device has " + starts.length + " zones");
      }
      action.run();
    } catch (ErrnoException | RuleViolation e) {
      throw failed(verb + " zone " + zone + " of", e);
    } finally {
      closeLock.readLock().unlock();
    }
  }

  private StoreException failed(String action, Exception cause) {
    return new StoreException(
        "Could not " + action + " " + location + ": " + cause.getMessage() + ".", cause);
  }

  private ZoneDescriptor state(int zone) throws ErrnoException {
    ZoneDescriptor state = known.get(zone);
    return state != null ? state : ZoneReporter.one(commands, buffers, starts[zone]);
  }

  private ZoneDescriptor writable(int zone) throws ErrnoException {
    ZoneDescriptor state = state(zone);
    Condition condition = state.report().condition();
    return switch (condition) {
      case EMPTY, ACTIVE, FULL -> state;
      case CONVENTIONAL, READ_ONLY, OFFLINE -> throw new RuleViolation("it is " + name(condition));
    };
  }

  private void checkOpen() {
    if (closed) {
      throw new RuleViolation("the device is closed");
    }
  }

  private void checkTransfer(
      ZoneDescriptor state, long offset, byte[] array, int from, int length) {
    if (from < 0 || length < 0 || length > array.length - from) {
      throw new RuleViolation(
          "an array of %d bytes has no range of %d bytes at index %d"
              .formatted(array.length, length, from));
    }
    if (((offset | length) & (blockSize() - 1)) != 0) {
      throw new RuleViolation(
          "%d bytes at offset %d are not whole blocks of %d"
              .formatted(length, offset, blockSize()));
    }
    long capacity = state.report().capacity();
    if (offset < 0 || offset > capacity - length) {
      throw new RuleViolation(
          "%d bytes at offset %d are outside its capacity, %d".formatted(length, offset, capacity));
    }
  }

  private static String name(Condition condition) {
    return condition.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private interface Action {
    void run() throws ErrnoException;
  }

  /** The caller violated a rule of {@link ZoneDevice}, so the command was not sent to the drive. */
  private static final class RuleViolation extends RuntimeException {
    private static final long serialVersionUID = 1;

    RuleViolation(String rule) {
      super(rule);
    }
  }
}
