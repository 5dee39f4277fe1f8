package dev.tegula.zoned.device;

/**
 * What a device says of one zone.
 *
 * @param capacity the bytes that can be written to it, which may be fewer than it spans
 * @param pointer the bytes that can be read: the capacity if the zone is full or read-only, and
 *     zero if it is conventional or offline
 */
public record ZoneReport(Condition condition, long capacity, long pointer) {
  /** Returns the report of a sound sequential zone, whose condition follows from its pointer. */
  public static ZoneReport sequential(long capacity, long pointer) {
    Condition condition =
        pointer == 0 ? Condition.EMPTY : pointer < capacity ? Condition.ACTIVE : Condition.FULL;
    return new ZoneReport(condition, capacity, pointer);
  }

  /** The states of a zone that matter to storage. */
  public enum Condition {
    /** It has no write pointer, and storage leaves it alone. */
    CONVENTIONAL,
    EMPTY,
    /** Partly written, whether the device calls it open or closed. */
    ACTIVE,
    FULL,
    READ_ONLY,
    /** It can be neither read nor written. */
    OFFLINE
  }
}
