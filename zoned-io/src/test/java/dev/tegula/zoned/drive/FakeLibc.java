package dev.tegula.zoned.drive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.zoned.drive.FakeDrive.Command;
import dev.tegula.zoned.drive.FakeDrive.Entry;
import dev.tegula.zoned.drive.ffi.Libc;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jnr.ffi.Memory;
import jnr.ffi.Pointer;
import jnr.ffi.Runtime;

/**
 * The C library over a fake drive. What would crash or hang a real process is an assertion error.
 * As in Linux, descriptors are reused, and errno is left stale by success.
 */
final class FakeLibc implements Libc {
  private static final int O_EXCL = 0x80;
  private static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;

  record Opened(boolean generic, int flags) {}

  final Map<Integer, Opened> descriptors = new ConcurrentHashMap<>();
  final Set<Pointer> memory =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));
  final Deque<Integer> openErrors = new ArrayDeque<>();
  boolean reportsCapacity = true;
  boolean outOfMemory;
  int direct = 0x4000;
  private final FakeDrive drive;

  FakeLibc(FakeDrive drive) {
    this.drive = drive;
  }

  static long result(long value) {
    if (value >= 0) {
      return value;
    }
    Runtime.getSystemRuntime().setLastError((int) -value);
    return -1;
  }

  boolean isExclusive(boolean generic) {
    return descriptors.values().stream()
        .anyMatch(each -> each.generic() == generic && (each.flags() & O_EXCL) != 0);
  }

  @Override
  public synchronized int open(String path, int flags) {
    assertThat(flags & O_CLOEXEC).isNotZero();
    if (!openErrors.isEmpty()) {
      return (int) result(-openErrors.pop());
    }
    boolean generic = path.endsWith("sg0");
    boolean exclusive = (flags & O_EXCL) != 0;
    boolean busy =
        (generic && exclusive)
            ? descriptors.values().stream().anyMatch(Opened::generic)
            : (generic || exclusive) && isExclusive(generic);
    if (busy) {
      assertThat(!generic || (flags & O_NONBLOCK) != 0).as("the open does not wait").isTrue();
      return (int) result(-ErrnoException.EBUSY);
    }
    int descriptor = 3;
    while (descriptors.putIfAbsent(descriptor, new Opened(generic, flags)) != null) {
      descriptor++;
    }
    return descriptor;
  }

  @Override
  public int close(int descriptor) {
    assertThat(descriptors.remove(descriptor)).isNotNull();
    return 0;
  }

  @Override
  public int flock(int descriptor, int operation) {
    assertThat(descriptors).containsKey(descriptor);
    assertThat(operation).as("exclusive, without waiting").isEqualTo(6);
    return 0;
  }

  @Override
  public int ioctl(int descriptor, long request, Pointer report) {
    assertThat(request).isEqualTo(0xC0101282L);
    int error = drive.begin(Command.REPORT);
    assertThat(descriptors).containsKey(descriptor);
    assertLive(report);
    if (error != 0 || report.getInt(8) == 0) {
      return (int) result(error != 0 ? error : -ErrnoException.EINVAL);
    }
    List<Entry> entries = drive.report(report.getLongLong(0), report.getInt(8));
    report.putInt(8, entries.size());
    report.putInt(12, reportsCapacity ? 1 : 0);
    long at = 16;
    for (Entry entry : entries) {
      report.putLongLong(at, entry.start());
      report.putLongLong(at + 8, entry.length());
      report.putLongLong(at + 16, entry.pointer());
      report.putByte(at + 24, (byte) entry.type());
      report.putByte(at + 25, (byte) entry.condition());
      report.putLongLong(at + 32, reportsCapacity ? entry.capacity() : 0);
      at += 64;
    }
    return 0;
  }

  @Override
  public int ioctl(int descriptor, long request, long[] range) {
    assertWritableAndDirect(descriptor);
    assertThat(request).isIn(0x40101283L, 0x40101288L);
    assertThat(range[1] * 512).isEqualTo(drive.zoneSize);
    Command command = request == 0x40101283L ? Command.RESET : Command.FINISH;
    return (int) result(drive.manage(command, range[0]));
  }

  @Override
  public long pread(int descriptor, Pointer buffer, long count, long position) {
    long moved = drive.read(position, buffer, count);
    assertWritableAndDirect(descriptor);
    assertLive(buffer);
    return result(moved);
  }

  @Override
  public long pwrite(int descriptor, Pointer buffer, long count, long position) {
    long moved = drive.write(position, buffer, count);
    assertWritableAndDirect(descriptor);
    assertLive(buffer);
    return result(moved);
  }

  @Override
  public int fdatasync(int descriptor) {
    assertWritableAndDirect(descriptor);
    return (int) result(drive.begin(Command.FLUSH));
  }

  @Override
  public Pointer aligned_alloc(long alignment, long size) {
    assertThat(alignment % 4096).isZero();
    assertThat(size % alignment).isZero();
    if (outOfMemory) {
      return null;
    }
    Pointer buffer = Memory.allocate(Runtime.getSystemRuntime(), (int) size);
    memory.add(buffer);
    return buffer;
  }

  @Override
  public void free(Pointer buffer) {
    assertThat(memory.remove(buffer)).as("the buffer was allocated").isTrue();
  }

  void assertLive(Pointer buffer) {
    assertThat(memory.contains(buffer)).as("the buffer is allocated").isTrue();
  }

  private void assertWritableAndDirect(int descriptor) {
    assertThat(descriptors.get(descriptor))
        .isEqualTo(new Opened(false, 2 | O_EXCL | O_CLOEXEC | direct));
  }
}
