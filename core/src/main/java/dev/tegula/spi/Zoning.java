package dev.tegula.spi;

/** Where the runs of a {@link Tree} are, on storage that has zones. Cleaning may move them. */
public interface Zoning {
  /** Returns the bytes that one zone holds. */
  long zoneBytes();

  /** Returns the index of the zone in which a run of the tree starts. */
  int indexOf(Run run);

  /** Returns a zone as it is now. */
  Zone zone(int index);
}
