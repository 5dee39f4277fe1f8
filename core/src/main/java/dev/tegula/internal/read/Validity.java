package dev.tegula.internal.read;

/** Whether what was read is still current. */
public enum Validity {
  VALID,
  CHANGED,
  /** Telling would take a read of tables, or too long for the commit lock. */
  UNKNOWN
}
