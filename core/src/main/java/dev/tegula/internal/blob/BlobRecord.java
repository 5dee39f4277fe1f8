package dev.tegula.internal.blob;

/**
 * Where a blob is in its file.
 *
 * @param number its sequence number, or a synthetic one
 * @param location its {@link BlobLocation}
 * @param valueLength the plain size of its value, as far as that is known
 */
public record BlobRecord(long number, long location, int keyLength, int valueLength) {
  /**
   * Returns the bytes that a blob takes in an indexed file without compression, the unit in which
   * garbage is counted.
   */
  public static long size(int keyLength, int valueLength) {
    return (long) IndexedBlobLayout.SLOT + keyLength + valueLength;
  }

  public long size() {
    return size(keyLength, valueLength);
  }

  public BlobRecord withValueLength(int length) {
    return new BlobRecord(number, location, keyLength, length);
  }
}
