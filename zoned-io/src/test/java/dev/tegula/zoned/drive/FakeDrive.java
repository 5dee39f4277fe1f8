package dev.tegula.zoned.drive;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import jnr.ffi.Pointer;

/**
 * A zoned drive in memory, as lax as real ones: writes spill into the next zone, reads past the
 * pointer succeed, and only an active zone's pointer is reported truly. Failures are negated error
 * numbers. Its monitor guards the zones, and hooks run outside it.
 */
final class FakeDrive {
  static final int EMPTY = 1;
  static final int OPEN = 2;
  static final int FULL = 14;

  enum Command {
    REPORT,
    READ,
    WRITE,
    FINISH,
    RESET,
    FLUSH
  }

  /** Runs before a command, and returns the errno to fail it with, or zero. */
  interface Hook {
    int run();
  }

  static final class Band {
    int type = 2;
    int condition = EMPTY;
    byte[] data = new byte[0];
  }

  /** A zone as reported, in sectors. */
  record Entry(long start, long length, long capacity, long pointer, int type, int condition) {}

  final int block;
  final int zoneSize;
  final int capacity;
  final List<Band> zones = new ArrayList<>();
  int maxActive;
  int maxTransfer = Integer.MAX_VALUE;
  int maxReport = Integer.MAX_VALUE;
  int largestWrite;
  private final Map<Command, Integer> counts = new EnumMap<>(Command.class);
  private final Map<Command, Deque<Hook>> hooks = new EnumMap<>(Command.class);

  FakeDrive(int block, int count, int zoneSize, int capacity) {
    this.block = block;
    this.zoneSize = zoneSize;
    this.capacity = capacity;
    for (int i = 0; i < count; i++) {
      zones.add(new Band());
    }
  }

  static FakeDrive smr() {
    FakeDrive drive = new FakeDrive(4096, 18, 2 << 20, 2 << 20);
    drive.set(0, 1, 0);
    return drive;
  }

  static FakeDrive zns() {
    FakeDrive drive = new FakeDrive(512, 16, 4 << 20, 3 << 20);
    drive.maxActive = 8;
    return drive;
  }

  long size() {
    return (long) zones.size() * zoneSize;
  }

  synchronized void set(int zone, int type, int condition) {
    zones.get(zone).type = type;
    zones.get(zone).condition = condition;
  }

  /** Gives each of the next commands of a kind a hook. */
  synchronized void next(Command command, Hook... each) {
    hooks.computeIfAbsent(command, unused -> new ArrayDeque<>()).addAll(List.of(each));
  }

  synchronized int count(Command command) {
    return counts.getOrDefault(command, 0);
  }

  int begin(Command command) {
    Hook hook;
    synchronized (this) {
      counts.merge(command, 1, Integer::sum);
      hook = hooks.containsKey(command) ? hooks.get(command).poll() : null;
    }
    return hook == null ? 0 : -hook.run();
  }

  synchronized List<Entry> report(long sector, int room) {
    List<Entry> entries = new ArrayList<>();
    int first = (int) (sector * 512 / zoneSize);
    for (int i = first; i < zones.size() && i - first < Math.min(room, maxReport); i++) {
      Band zone = zones.get(i);
      long start = (long) i * zoneSize / 512;
      long pointer =
          zone.condition >= EMPTY && zone.condition <= 4 ? start + zone.data.length / 512 : -1;
      entries.add(
          new Entry(start, zoneSize / 512, capacity / 512, pointer, zone.type, zone.condition));
    }
    return entries;
  }

  long read(long position, Pointer buffer, long length) {
    int error = begin(Command.READ);
    if (error != 0 || (position | length) % block != 0) {
      return error != 0 ? error : -ErrnoException.EINVAL;
    }
    byte[] bytes = new byte[(int) Math.min(length, maxTransfer)];
    Arrays.fill(bytes, (byte) 0xFF);
    synchronized (this) {
      byte[] data = zones.get((int) (position / zoneSize)).data;
      int offset = (int) (position % zoneSize);
      if (offset < data.length) {
        System.arraycopy(data, offset, bytes, 0, Math.min(bytes.length, data.length - offset));
      }
    }
    buffer.put(0, bytes, 0, bytes.length);
    return bytes.length;
  }

  long write(long position, Pointer buffer, long length) {
    int error = begin(Command.WRITE);
    if (error != 0 || (position | length) % block != 0) {
      return error != 0 ? error : -ErrnoException.EINVAL;
    }
    byte[] bytes = new byte[(int) Math.min(length, maxTransfer)];
    buffer.get(0, bytes, 0, bytes.length);
    return store(position, bytes);
  }

  synchronized int store(long position, byte[] bytes) {
    largestWrite = Math.max(largestWrite, bytes.length);
    Band zone = zones.get((int) (position / zoneSize));
    int offset = (int) (position % zoneSize);
    if (zone.condition > 4 || offset != zone.data.length) {
      return -ErrnoException.EIO;
    }
    if (maxActive > 0
        && zone.condition == EMPTY
        && zones.stream().filter(each -> each.condition == OPEN).count() == maxActive) {
      return -ErrnoException.EOVERFLOW;
    }
    int count = Math.min(bytes.length, capacity - offset);
    zone.data = Arrays.copyOf(zone.data, offset + count);
    System.arraycopy(bytes, 0, zone.data, offset, count);
    zone.condition = offset + count == capacity ? FULL : OPEN;
    if (count == bytes.length) {
      return count;
    }
    int spilled = store(position + count, Arrays.copyOfRange(bytes, count, bytes.length));
    return spilled < 0 ? spilled : bytes.length;
  }

  int manage(Command command, long sector) {
    int error = begin(command);
    if (error != 0 || sector * 512 % zoneSize != 0) {
      return error != 0 ? error : -ErrnoException.EINVAL;
    }
    synchronized (this) {
      Band zone = zones.get((int) (sector * 512 / zoneSize));
      zone.condition = command == Command.RESET ? EMPTY : FULL;
      if (command == Command.RESET) {
        zone.data = new byte[0];
      }
    }
    return 0;
  }
}
