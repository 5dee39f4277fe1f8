package dev.tegula.zoned.device;

import dev.tegula.StoreException;
import dev.tegula.spi.Mapping;
import java.util.List;
import java.util.Optional;

/**
 * A device whose zones are written in order and erased whole. It is held exclusively until closed.
 *
 * <p>Zones are numbered from zero, and offsets count bytes from the start of a zone. Offsets and
 * lengths of transfers are multiples of the block size, and stay within the zone's capacity. Any
 * threads may call at once, but only one at a time writes, finishes or resets a given zone, and
 * none reads a zone while it is reset. Interrupts are ignored and kept. Every failure, a broken
 * rule included, is a {@link StoreException} that names the device and the zone.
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

  /** Returns every zone as it is now, in order. */
  List<ZoneReport> report();

  /** Writes at the zone's pointer. The bytes then survive the death of the process. */
  void write(int zone, long offset, byte[] bytes, int from, int length);

  /** Reads what is before the zone's pointer. What a finished zone was never given is arbitrary. */
  void read(int zone, long offset, byte[] into, int from, int length);

  /**
   * Maps written bytes at any alignment, but only if they would stay as they are when the zone is
   * reset.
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
