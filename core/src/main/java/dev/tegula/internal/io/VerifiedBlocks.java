package dev.tegula.internal.io;

/**
 * The numbered parts of a mapping that have passed their checksums, so that each is checked only
 * when it is first read. Readers share it without a lock, since a lost update only means that a
 * part is checked again.
 */
public final class VerifiedBlocks {
  private final int[] words;

  public VerifiedBlocks(int parts) {
    words = new int[parts / Integer.SIZE + 1];
  }

  public boolean contains(int part) {
    return (words[part >>> 5] & (1 << part)) != 0;
  }

  public void add(int part) {
    words[part >>> 5] |= 1 << part;
  }
}
