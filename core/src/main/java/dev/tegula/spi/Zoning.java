package dev.tegula.spi;

/** Which zone of a zoned device holds each run of a {@link Tree}. Zone GC may move runs. */
public interface Zoning {
  /** Returns the bytes that one zone holds. */
  long zoneBytes();

  /** Returns the block size. Each file is padded to a whole number of blocks. */
  default int blockBytes() {
    return 1;
  }

  /** Returns the index of the zone in which a run of the tree starts. */
  int indexOf(Run run);

  /** Returns a zone as it is now. */
  Zone zone(int index);
}
