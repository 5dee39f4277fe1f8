package dev.tegula.zoned.device;

import dev.tegula.StoreException;
import dev.tegula.spi.Mapping;
import java.util.List;
import java.util.Optional;

/**
 * A device whose zones are written sequentially and reset as a whole. It is held exclusively until
 * closed.
 *
 * <p>Zones are numbered from zero, and offsets count bytes from the start of a zone. Offsets and
 * lengths of transfers are multiples of the block size, and stay within the zone's capacity. Calls
 * may be concurrent, but only one thread at a time may write, finish or reset a given zone, and
 * none may read a zone while it is reset. An interrupt does not stop a call, and the thread's
 * interrupt status is preserved. Every failure, including a violation of these rules, is a {@link
 * StoreException} that names the device and the zone.
 */
public interface ZoneDevice extends AutoCloseable {
  /** The value of {@link #maxActive} if there is no limit. */
  int UNLIMITED = Integer.MAX_VALUE;

  /** Returns where the device is, for messages. */
  String location();

  /** Returns the unit of transfers, a power of two. */
  int blockSize();

  /** Returns how many zones may be {@linkplain ZoneReport.Condition#ACTIVE active} at once. */
  int maxActive();

  /** Returns the current state of every zone, in order. */
  List<ZoneReport> report();

  /**
   * Writes at the zone's write pointer. The bytes then survive a process crash, but not yet power
   * loss.
   */
  void write(int zone, long offset, byte[] bytes, int from, int length);

  /**
   * Reads bytes below the zone's write pointer. In a finished zone, bytes that were never written
   * have arbitrary values.
   */
  void read(int zone, long offset, byte[] into, int from, int length);

  /**
   * Maps written bytes at any alignment. Returns empty unless the mapping would stay valid and
   * unchanged after a reset of the zone.
   */
  default Optional<Mapping> map(int zone, long offset, int length) {
    return Optional.empty();
  }

  /**
   * Makes the zone's writes survive power loss. Once a sync has failed, it fails again for every
   * zone whose writes it may have lost, until that zone is reset.
   */
  void sync(int zone);

  /** Makes the zone full, so that it no longer counts as active. It may be full already. */
  void finish(int zone);

  /** Makes the zone empty. Power loss may undo that, until the zone has been synced. */
  void reset(int zone);

  @Override
  void close();
}
