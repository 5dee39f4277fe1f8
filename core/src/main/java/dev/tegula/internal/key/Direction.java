package dev.tegula.internal.key;

/** The order in which a cursor meets keys. */
public enum Direction {
  FORWARD,
  REVERSE
}
