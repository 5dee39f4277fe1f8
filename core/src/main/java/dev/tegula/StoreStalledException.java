package dev.tegula;

/** A write stalled for longer than {@code write.timeout}. It was not applied: retry is safe. */
public final class StoreStalledException extends StoreException {
  private static final long serialVersionUID = 1;

  private final Stats.Stall reason;

  /** Creates an exception whose message names the cause and the remedy. */
  public StoreStalledException(Stats.Stall reason, String message) {
    super(message);
    this.reason = reason;
  }

  /** Returns what the write was waiting for. */
  public Stats.Stall reason() {
    return reason;
  }
}
