package dev.tegula.zoned.drive;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.zoned.drive.FakeDrive.Command;
import dev.tegula.zoned.drive.FakeDrive.Entry;
import dev.tegula.zoned.drive.ffi.Zbc;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jnr.ffi.Pointer;

/** Version 5 or 6 of libzbc, over a fake drive. It locks nothing, like the real one. */
final class FakeZbc implements Zbc {
  static final int MAX_SECTORS = 248;

  final Set<Long> handles = ConcurrentHashMap.newKeySet();
  boolean scsi = true;
  int model = 2;
  private final int version;
  private final FakeDrive drive;
  private final FakeLibc libc;
  private boolean blockDriver;
  private long lastHandle;

  FakeZbc(int version, FakeDrive drive, FakeLibc libc) {
    this.version = version;
    this.drive = drive;
    this.libc = libc;
  }

  @Override
  public void zbc_set_log_level(String level) {
    assertThat(level).isEqualTo("none");
  }

  @Override
  public int zbc_open(String path, int flags, long[] handle) {
    boolean generic = path.endsWith("sg0");
    assertThat(generic && libc.isExclusive(true)).as("the open waits for ever").isFalse();
    assertThat(flags & 3).isEqualTo(2);
    blockDriver = version == 5 && !generic;
    if (blockDriver) {
      assertThat(flags & libc.direct).as("O_DIRECT").isNotZero();
    } else if (!scsi) {
      return -ErrnoException.ENOTTY;
    }
    handle[0] = ++lastHandle;
    handles.add(handle[0]);
    return 0;
  }

  @Override
  public int zbc_close(long handle) {
    assertThat(handles.remove(handle)).isTrue();
    return 0;
  }

  @Override
  public void zbc_get_device_info(long handle, byte[] info) {
    assertThat(handles).contains(handle);
    ByteBuffer.wrap(info)
        .order(ByteOrder.nativeOrder())
        .put(new byte[version == 5 ? 112 : 120])
        .putInt(0, blockDriver ? 1 : 2)
        .putInt(4, model)
        .putLong(48, drive.size() / 512)
        .putInt(56, 512)
        .putInt(72, drive.block)
        .putLong(88, MAX_SECTORS)
        .putInt(104, 8);
  }

  @Override
  public int zbc_report_zones(long handle, long sector, int filter, Pointer zones, int[] count) {
    assertThat(handles).contains(handle);
    assertThat(filter).isZero();
    libc.assertLive(zones);
    int error = drive.begin(Command.REPORT);
    if (error != 0) {
      return error;
    }
    List<Entry> entries = drive.report(sector, count[0]);
    count[0] = entries.size();
    long at = 0;
    for (Entry entry : entries) {
      zones.putLongLong(at, entry.length());
      zones.putLongLong(at + 8, entry.start());
      zones.putLongLong(at + 16, entry.pointer());
      zones.putByte(at + 24, (byte) entry.type());
      zones.putByte(at + 25, (byte) entry.condition());
      at += 32;
    }
    return 0;
  }

  @Override
  public int zbc_zone_operation(long handle, long sector, int operation, int flags) {
    assertThat(handles).contains(handle);
    assertThat(operation).isIn(1, 4);
    assertThat(flags).isZero();
    return drive.manage(operation == 1 ? Command.RESET : Command.FINISH, sector);
  }

  @Override
  public long zbc_pread(long handle, Pointer buffer, long count, long sector) {
    return sectors(handle, buffer, drive.read(sector * 512, buffer, count * 512));
  }

  @Override
  public long zbc_pwrite(long handle, Pointer buffer, long count, long sector) {
    assertThat(count).as("sectors in one command").isLessThanOrEqualTo(MAX_SECTORS);
    return sectors(handle, buffer, drive.write(sector * 512, buffer, count * 512));
  }

  private long sectors(long handle, Pointer buffer, long moved) {
    assertThat(handles).contains(handle);
    libc.assertLive(buffer);
    return moved < 0 ? moved : moved / 512;
  }

  @Override
  public int zbc_flush(long handle) {
    assertThat(handles).contains(handle);
    int result = drive.begin(Command.FLUSH);
    return blockDriver ? (int) FakeLibc.result(result) : result;
  }

  @Override
  public void zbc_errno(long handle, int[] sense) {
    sense[0] = blockDriver ? 0 : 5;
    sense[1] = blockDriver ? 0 : 0x2104;
  }
}
