package dev.tegula;

/**
 * What a write survives once its call has returned.
 *
 * <p>After any crash the store holds a prefix of the committed batches, each of them whole. That
 * prefix includes every batch whose durability covers that kind of crash.
 */
public enum Durability {
  /** Survives {@link Store#close}. A crash may lose the latest writes. */
  BUFFERED,

  /** Survives the death of the process. This is the default. */
  LOGGED,

  /** Survives power loss, and so does every write before it. */
  SYNC
}
