package dev.tegula.internal.blob;

/**
 * Where a blob is in its file.
 *
 * @param number its sequence number, or a synthetic one
 * @param position the offset of its key, which its value follows
 */
public record BlobRecord(long number, long position, int keyLength, int valueLength) {
  /**
   * Returns the bytes that a blob takes in an indexed file, the unit in which garbage is counted.
   */
  public static long size(int keyLength, int valueLength) {
    return (long) IndexedBlobLayout.SLOT + keyLength + valueLength;
  }

  public long size() {
    return size(keyLength, valueLength);
  }

  public BlobRecord withValueLength(int length) {
    return new BlobRecord(number, position, keyLength, length);
  }
}
