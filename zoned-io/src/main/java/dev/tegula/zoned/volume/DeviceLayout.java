package dev.tegula.zoned.volume;

import dev.tegula.StoreException;
import dev.tegula.spi.Zone;
import dev.tegula.zoned.device.ZoneDevice;
import dev.tegula.zoned.device.ZoneReport;
import dev.tegula.zoned.device.ZoneReport.Condition;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/**
 * A device's zone report at the time of opening, from which the journal zones and data zones are
 * found.
 */
record DeviceLayout(ZoneDevice device, List<ZoneReport> reports) {
  /** Two zones for the journal, five that {@link Volume} holds back, and five for data. */
  private static final int MIN_ZONES = 12;

  static DeviceLayout of(ZoneDevice device) {
    return new DeviceLayout(device, device.report());
  }

  static boolean isFailed(ZoneReport zone) {
    return zone.condition() == Condition.READ_ONLY || zone.condition() == Condition.OFFLINE;
  }

  static Zone.State unusableState(ZoneReport failed) {
    return failed.condition() == Condition.OFFLINE ? Zone.State.OFFLINE : Zone.State.READ_ONLY;
  }

  /**
   * Runs a command on a zone, and returns empty on success. If it fails and the zone has become
   * read-only or offline, returns that state. Any other failure is thrown.
   */
  static Optional<Zone.State> failedStateOf(ZoneDevice device, int zone, IntConsumer command) {
    try {
      command.accept(zone);
      return Optional.empty();
    } catch (StoreException e) {
      ZoneReport now = device.report().get(zone);
      if (!isFailed(now)) {
        throw e;
      }
      return Optional.of(unusableState(now));
    }
  }

  /** Returns the zones that can be written, in order. */
  IntStream writable() {
    return IntStream.range(0, reports.size())
        .filter(
            zone ->
                reports.get(zone).condition() != Condition.CONVENTIONAL
                    && !isFailed(reports.get(zone)));
  }

  /** Rejects a device that has too few writable zones, or allows too few active ones. */
  void requireAdequate() {
    long zones = writable().count();
    if (zones < MIN_ZONES || device.maxActive() < ZonedStorage.MIN_ACTIVE) {
      throw new StoreException(
          String.format(
              Locale.ROOT,
              "A store needs %d writable sequential zones, %d of them active at once. %s has %d, of which %d may be active.",
              MIN_ZONES,
              ZonedStorage.MIN_ACTIVE,
              device.location(),
              zones,
              Math.min(zones, device.maxActive())));
    }
  }

  /**
   * Returns the starting point for a new journal. Its first rotation writes to the first writable
   * zone, with a generation above any on the device.
   */
  JournalSegment.ZonePair beforeFirstSegment() {
    int[] pair = writable().limit(2).toArray();
    long latest =
        segments().stream().mapToLong(segment -> segment.zonePair().generation()).max().orElse(0);
    return new JournalSegment.ZonePair(pair[1], pair[0], latest);
  }

  /**
   * Returns the journal segment to recover from: the newest sealed one, or else the oldest. A seal
   * whose sync failed can vanish after the previous segment was reset. The oldest remaining segment
   * is then the right one.
   */
  Optional<JournalSegment> currentSegment() {
    List<JournalSegment> segments = segments();
    Comparator<JournalSegment> age =
        Comparator.comparingLong(segment -> segment.zonePair().generation());
    return segments.stream()
        .filter(JournalSegment::sealed)
        .max(age)
        .or(() -> segments.stream().min(age));
  }

  /**
   * Reads the segments in all zones up to the second writable one. The journal got the first two
   * writable zones at formatting, but either may have failed since.
   */
  private List<JournalSegment> segments() {
    int last = writable().skip(1).findFirst().orElse(reports.size() - 1);
    return IntStream.rangeClosed(0, last)
        .mapToObj(zone -> JournalSegment.read(scanner(zone), device.location(), reports.size()))
        .flatMap(Optional::stream)
        .toList();
  }

  ZoneScanner scanner(int zone) {
    return new ZoneScanner(device, zone, reports.get(zone).pointer());
  }

  /** Returns whether no zone but the journal's has been written. */
  boolean isBlank() {
    return writable().skip(2).allMatch(zone -> reports.get(zone).pointer() == 0);
  }
}
