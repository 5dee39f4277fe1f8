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

/** A device's zones as they were found: which can hold the journal, and which data. */
record Layout(ZoneDevice device, List<ZoneReport> reports) {
  /** Two for the journal, five that are held back, and some to store in. */
  private static final int MIN_ZONES = 12;

  static Layout of(ZoneDevice device) {
    return new Layout(device, device.report());
  }

  static boolean isWorn(ZoneReport zone) {
    return zone.condition() == Condition.READ_ONLY || zone.condition() == Condition.OFFLINE;
  }

  static Zone.State unusableState(ZoneReport worn) {
    return worn.condition() == Condition.OFFLINE ? Zone.State.OFFLINE : Zone.State.READ_ONLY;
  }

  /** Gives a zone a command, and returns its state if that fails because it has worn out. */
  static Optional<Zone.State> wearOf(ZoneDevice device, int zone, IntConsumer command) {
    try {
      command.accept(zone);
      return Optional.empty();
    } catch (StoreException e) {
      ZoneReport now = device.report().get(zone);
      if (!isWorn(now)) {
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
                    && !isWorn(reports.get(zone)));
  }

  /** Refuses a device on which no store could run. */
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

  /** Returns the place from which a journal goes on to the first two writable zones. */
  Chapter.Place beforeFirstChapter() {
    int[] pair = writable().limit(2).toArray();
    long latest =
        chapters().stream().mapToLong(chapter -> chapter.place().generation()).max().orElse(0);
    return new Chapter.Place(pair[1], pair[0], latest);
  }

  /**
   * Returns the chapter in force: the latest that is sealed. A seal whose sync failed can vanish
   * after it was relied on, but then the chapter before is gone, so the earliest is the one.
   */
  Optional<Chapter> currentChapter() {
    List<Chapter> chapters = chapters();
    Comparator<Chapter> age = Comparator.comparingLong(chapter -> chapter.place().generation());
    return chapters.stream().filter(Chapter::sealed).max(age).or(() -> chapters.stream().min(age));
  }

  /** The journal had the first two writable zones, but either may have worn out since. */
  private List<Chapter> chapters() {
    int last = writable().skip(1).findFirst().orElse(reports.size() - 1);
    return IntStream.rangeClosed(0, last)
        .mapToObj(zone -> Chapter.read(window(zone), device.location(), reports.size()))
        .flatMap(Optional::stream)
        .toList();
  }

  Window window(int zone) {
    return new Window(device, zone, reports.get(zone).pointer());
  }

  /** Returns whether no zone but the journal's has been written. */
  boolean isBlank() {
    return writable().skip(2).allMatch(zone -> reports.get(zone).pointer() == 0);
  }
}
