package dev.tegula.cli.store;

import dev.tegula.Stats;
import dev.tegula.spi.Placement;
import dev.tegula.spi.Zone;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/**
 * Draws zones as text: one line for each zone in use, and one for each sequence of unused zones in
 * the same state.
 */
final class ZoneMap {
  private static final int BAR = 32;

  private ZoneMap() {}

  static String of(Stats stats) {
    List<Zone> zones = stats.zones();
    List<String> lines = new ArrayList<>();
    lines.add(row("Zone", "State", "Holds", "Live #, dead x, unwritten .", "Live"));
    int next = 0;
    while (next < zones.size()) {
      Zone first = zones.get(next++);
      while (next < zones.size()
          && isBare(first)
          && isBare(zones.get(next))
          && zones.get(next).state() == first.state()) {
        next++;
      }
      String range = first.index() + (next - 1 > first.index() ? "-" + (next - 1) : "");
      String state = first.state().name().toLowerCase(Locale.ROOT).replace('_', '-');
      lines.add(
          isBare(first)
              ? row(range, state, "", "", "")
              : row(
                  range,
                  state,
                  holds(first),
                  bar(first),
                  100 * first.live() / first.capacity() + "%"));
    }
    lines.add(
        String.format(
            Locale.ROOT,
            "%n%,d zones of %,d bytes. %,d bytes are live, of %,d usable. Zones in use are %.0f%% live.",
            zones.size(),
            zones.get(0).capacity(),
            zones.stream().mapToLong(Zone::live).sum(),
            stats.usableZoneBytes(),
            100 * stats.zoneUtilisation()));
    return String.join(System.lineSeparator(), lines);
  }

  private static boolean isBare(Zone zone) {
    return zone.live() == 0
        && zone.state() != Zone.State.WRITING
        && zone.state() != Zone.State.FULL;
  }

  private static String row(Object... cells) {
    return String.format(Locale.ROOT, "%-12s %-13s %-12s %-34s %s", cells).stripTrailing();
  }

  private static String holds(Zone zone) {
    return zone.holds().stream().map(ZoneMap::label).sorted().collect(Collectors.joining(" "));
  }

  private static String label(Placement placement) {
    return placement instanceof Placement.Table table
        ? "L" + table.level()
        : placement.getClass().getSimpleName().toLowerCase(Locale.ROOT);
  }

  private static String bar(Zone zone) {
    int live = cells(zone.live(), zone);
    int written = cells(zone.written(), zone);
    return "[" + "#".repeat(live) + "x".repeat(written - live) + ".".repeat(BAR - written) + "]";
  }

  private static int cells(long bytes, Zone zone) {
    return (int) Math.ceil((double) BAR * bytes / zone.capacity());
  }
}
