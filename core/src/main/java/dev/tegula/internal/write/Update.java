package dev.tegula.internal.write;

import dev.tegula.internal.read.ReadPath;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A change to one key that depends on its value.
 *
 * @param function takes the value, or null if there is none. It returns the new one, null to delete
 *     the key, or {@link #UNCHANGED}
 * @param timeToLive in milliseconds, or zero for none
 * @param renews whether the time to live replaces the expiry of an existing value, and not only
 *     starts a new one's
 */
public record Update(UnaryOperator<byte @Nullable []> function, long timeToLive, boolean renews) {
  /** What the function returns to write nothing. It is compared by identity. */
  @SuppressWarnings("MutablePublicArray") // It is empty.
  public static final byte[] UNCHANGED = {};

  /** Returns the expiry of the new value, or its time to live negated. */
  public long expiry(ReadPath.ExpiringValue old) {
    return timeToLive > 0 && (renews || old.value() == null) ? -timeToLive : old.expiry();
  }
}
