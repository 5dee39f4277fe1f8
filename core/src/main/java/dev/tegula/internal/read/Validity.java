package dev.tegula.internal.read;

/** Whether what was read is still current. */
public enum Validity {
  VALID,
  CHANGED,
  /** Finding out would mean reading tables, or holding the commit lock for too long. */
  UNKNOWN
}
