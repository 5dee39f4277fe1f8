package dev.tegula.spi;

import java.util.List;

/**
 * The zones beneath a {@link Storage}. Their space is finite and belongs to the store alone, so the
 * engine budgets it. <em>Cleaning</em> is zone garbage collection. Thread-safe, and no method does
 * I/O, waits for it, or fails after close.
 */
public interface Zones {
  /** The size of each emulated zone. */
  Setting<Long> SIZE = Setting.size("zone.size", 256L << 20, 64 << 10, 1L << 40);

  /** How many zones are emulated. */
  Setting<Integer> COUNT = Setting.count("zone.count", 1024, 16, 1 << 20);

  /** Whether a zone takes the tables of one level, or of any. */
  Setting<String> PLACEMENT = Setting.choice("zone.placement", "per-level", "mixed");

  /** How the zone to clean is chosen. */
  Setting<String> GC = Setting.choice("zone.gc", "greedy", "cost-benefit");

  /** Returns the bytes that one zone holds. */
  long zoneBytes();

  /** Returns the block size, the unit in which space is allocated. */
  int blockBytes();

  /** Returns the bytes that files may take between them, padding included. */
  long capacity();

  /** Returns the capacity that no file occupies. Cleaning may be needed to use it. */
  long available();

  /** Returns every zone, in the device's order. */
  List<Zone> list();

  /** Returns one zone. */
  Zone zone(int index);

  /** Returns the index of the zone in which a file starts. The file must not be empty. */
  int indexOf(String name);

  /** Records a table's new level. A zone changes level once all its tables have. */
  void relabel(String name, int level);

  /** Returns how many zones have been reset since opening. */
  long resets();

  /** Returns the bytes that cleaning has copied since opening. */
  long cleanedBytes();

  /** Returns the bytes of padding and of the storage's own records written since opening. */
  long paddingBytes();
}
