package dev.tegula.zoned.device;

/**
 * The state of one zone, as the device reports it.
 *
 * @param capacity the writable bytes, which may be fewer than the zone's size
 * @param pointer the write pointer, as the number of readable bytes. It is the capacity if the zone
 *     is full or read-only, and zero if the zone is conventional or offline
 */
public record ZoneReport(Condition condition, long capacity, long pointer) {
  /**
   * Returns the report of a healthy sequential zone, whose condition follows from its write
   * pointer.
   */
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
