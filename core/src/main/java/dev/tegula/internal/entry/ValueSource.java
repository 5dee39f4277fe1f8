package dev.tegula.internal.entry;

/** A file of values that are kept out of the tree. It must be pinned while it is read. */
public interface ValueSource {
  /** Returns a value, checked against its key and its checksum. */
  byte[] read(byte[] key, Address address);

  /** Brings a value into the page cache, through a buffer whose contents mean nothing after. */
  void warm(int keyLength, Address address, byte[] scratch);
}
