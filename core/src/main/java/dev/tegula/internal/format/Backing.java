package dev.tegula.internal.format;

/** The memory behind some bytes, which can fail if it is a mapping of a file that was cut short. */
public interface Backing {
  /** Throws if what has been read so far cannot be trusted. */
  void requireIntact();
}
