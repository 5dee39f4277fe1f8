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
 * A real drive, over either back end's commands. It owns them and its buffers.
 *
 * <p>It checks every rule itself, because drives do not: a write past the end of a zone spills into
 * the next, a read past the pointer returns filler, and a host-aware drive takes writes anywhere.
 *
 * <ol>
 *   <li>Every native call holds {@code life} shared, and closing holds it alone. So no call meets a
 *       freed handle or a reused descriptor.
 *   <li>{@code known} holds each zone's state, or null after a failed change, which may have been
 *       partly made. Only the one thread that is changing a zone stores to its element.
 * </ol>
 */
final class Drive implements ZoneDevice {
  private final String location;
  private final Commands commands;
  private final Limits limits;
  private final Buffers buffers;
  private final WriteCache cache;
  private final int maxWrite;
  private final long[] starts;
  private final AtomicReferenceArray<@Nullable Zone> known;
  private final ReadWriteLock life = new ReentrantReadWriteLock();
  private boolean closed;

  private Drive(
      String location, Commands commands, Limits limits, Buffers buffers, List<Zone> zones) {
    this.location = location;
    this.commands = commands;
    this.limits = limits;
    this.buffers = buffers;
    this.cache = new WriteCache(commands);
    int block = limits.blockSize();
    this.maxWrite = Math.max(block, (int) Math.min(limits.maxWrite(), Buffers.SIZE) & -block);
    this.starts = zones.stream().mapToLong(Zone::start).toArray();
    this.known = new AtomicReferenceArray<>(zones.size());
    for (int zone = 0; zone < starts.length; zone++) {
      known.set(zone, zones.get(zone));
      // The last process may have died with anything still in the cache.
      if (zones.get(zone).report().pointer() > 0) {
        cache.afterWrite(zone);
      } else {
        cache.afterChange(zone);
      }
    }
  }

  /** Takes over the commands, unless it fails. */
  static Drive open(String location, Commands commands, Limits limits, Libc libc) throws Failure {
    int block = limits.blockSize();
    if (limits.size() <= 0
        || Integer.bitCount(block) != 1
        || block < Commands.SECTOR
        || block > Buffers.SIZE) {
      throw new Failure(
          Failure.EINVAL,
          "it reports %d bytes in blocks of %d, which cannot be used. Check how it is formatted"
              .formatted(limits.size(), block));
    }
    List<Zone> zones;
    try (Buffers scratch = new Buffers(libc)) {
      zones = Survey.all(commands, scratch, limits.size());
    }
    return new Drive(location, commands, limits, new Buffers(libc), zones);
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
    life.readLock().lock();
    try {
      checkOpen();
      return Survey.all(commands, buffers, limits.size()).stream().map(Zone::report).toList();
    } catch (Failure | Refusal e) {
      throw failed("report the zones of", e);
    } finally {
      life.readLock().unlock();
    }
  }

  @Override
  public void write(int zone, long offset, byte[] bytes, int from, int length) {
    run(
        "write",
        zone,
        () -> {
          Zone state = writable(zone);
          checkTransfer(state, offset, bytes, from, length);
          long pointer = state.report().pointer();
          if (offset != pointer) {
            throw new Refusal("offset " + offset + " is not at its pointer, " + pointer);
          }
          if (length > 0) {
            append(zone, state, bytes, from, length);
          }
        });
  }

  private void append(int zone, Zone state, byte[] bytes, int from, int length) throws Failure {
    long offset = state.report().pointer();
    Zone after = null;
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

  private int writeSome(long start, long offset, Pointer buffer, int count) throws Failure {
    try {
      return moved(commands.write(start + offset, buffer, count), count);
    } catch (Failure e) {
      if (e.errno() != Failure.EINTR) {
        throw e;
      }
      // An interrupted SCSI command may have been carried out, so ask before repeating it.
      long done = Survey.one(commands, buffers, start).report().pointer() - offset;
      return done == 0 ? 0 : moved(done, count);
    }
  }

  @Override
  public void read(int zone, long offset, byte[] into, int from, int length) {
    run(
        "read",
        zone,
        () -> {
          Zone state = state(zone);
          checkTransfer(state, offset, into, from, length);
          ZoneReport report = state.report();
          if (offset + length > report.pointer()) {
            throw new Refusal(
                "%d bytes at offset %d pass its pointer, %d; it is %s"
                    .formatted(length, offset, report.pointer(), name(report.condition())));
          }
          fetch(state.start() + offset, into, from, length);
        });
  }

  private void fetch(long start, byte[] into, int from, int length) throws Failure {
    Pointer buffer = buffers.take();
    try {
      int done = 0;
      while (done < length) {
        long position = start + done;
        int asked = Math.min(length - done, Buffers.SIZE);
        int count = moved(Call.uninterrupted(() -> commands.read(position, buffer, asked)), asked);
        buffer.get(0, into, from + done, count);
        done += count;
      }
    } finally {
      buffers.give(buffer);
    }
  }

  /** A transfer may be short, but one that moves nothing would be repeated for ever. */
  private int moved(long count, int asked) throws Failure {
    if (count <= 0 || count > asked) {
      throw new Failure(
          Failure.EIO,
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
          Zone state = writable(zone);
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
          Zone state = writable(zone);
          // Even if it is empty: the kernel's own idea of the pointer may be out of date.
          change(zone, state.at(0), () -> commands.reset(state));
          cache.afterReset(zone);
        });
  }

  private void change(int zone, Zone wanted, Action command) throws Failure {
    Zone after = null;
    try {
      after =
          Call.uninterrupted(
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
    life.writeLock().lock();
    try {
      if (!closed) {
        closed = true;
        buffers.close();
        commands.close();
      }
    } catch (Failure e) {
      throw failed("close", e);
    } finally {
      life.writeLock().unlock();
    }
  }

  private void run(String verb, int zone, Action action) {
    life.readLock().lock();
    try {
      checkOpen();
      if (zone < 0 || zone >= starts.length) {
        throw new Refusal("the device has " + starts.length + " zones");
      }
      action.run();
    } catch (Failure | Refusal e) {
      throw failed(verb + " zone " + zone + " of", e);
    } finally {
      life.readLock().unlock();
    }
  }

  private StoreException failed(String action, Exception cause) {
    return new StoreException(
        "Could not " + action + " " + location + ": " + cause.getMessage() + ".", cause);
  }

  private Zone state(int zone) throws Failure {
    Zone state = known.get(zone);
    return state != null ? state : Survey.one(commands, buffers, starts[zone]);
  }

  private Zone writable(int zone) throws Failure {
    Zone state = state(zone);
    Condition condition = state.report().condition();
    return switch (condition) {
      case EMPTY, ACTIVE, FULL -> state;
      case CONVENTIONAL, READ_ONLY, OFFLINE -> throw new Refusal("it is " + name(condition));
    };
  }

  private void checkOpen() {
    if (closed) {
      throw new Refusal("the device is closed");
    }
  }

  private void checkTransfer(Zone state, long offset, byte[] array, int from, int length) {
    if (from < 0 || length < 0 || length > array.length - from) {
      throw new Refusal(
          "an array of %d bytes has no %d at index %d".formatted(array.length, length, from));
    }
    if (((offset | length) & (blockSize() - 1)) != 0) {
      throw new Refusal(
          "%d bytes at offset %d are not whole blocks of %d"
              .formatted(length, offset, blockSize()));
    }
    long capacity = state.report().capacity();
    if (offset < 0 || offset > capacity - length) {
      throw new Refusal(
          "%d bytes at offset %d are outside its capacity, %d".formatted(length, offset, capacity));
    }
  }

  private static String name(Condition condition) {
    return condition.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private interface Action {
    void run() throws Failure;
  }

  /** The caller broke a rule, and the drive was not asked. */
  private static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1;

    Refusal(String rule) {
      super(rule);
    }
  }
}
