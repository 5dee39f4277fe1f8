package dev.tegula.internal.io;

/**
 * The blocks of a mapped file that have passed their checksums, so that each is verified once.
 * Readers share it without a lock, since a lost update only means that a block is verified again.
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
