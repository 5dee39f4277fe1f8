package dev.tegula.internal.entry;

/** The order in which a cursor meets keys. */
public enum Direction {
  FORWARD,
  REVERSE
}
