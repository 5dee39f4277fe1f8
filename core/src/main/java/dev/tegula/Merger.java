package dev.tegula;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.function.BinaryOperator;

/**
 * A merge operator: the function that combines a key's value with the operands of {@link
 * StoreWriter#merge}.
 *
 * <p>It must be associative, since operands may be combined with each other before they meet the
 * value. A key's first operand becomes its value as it is. Reads and background jobs call the
 * merger from any thread, and it must not use the store.
 *
 * <p>A merger that is named in {@code META-INF/services/dev.tegula.Merger} need not be passed to
 * the store. It serves every keyspace whose option {@code merger} is {@code java:} and its name.
 *
 * <p>If it throws, reads of that key throw a {@link StoreException}, and the operands are kept.
 */
public interface Merger {
  /**
   * Returns the name that the keyspace remembers, which must not change from one open to the next.
   */
  String name();

  /**
   * Returns the combination of a value or operand with a later operand. It must not modify either
   * array.
   */
  byte[] merge(byte[] earlier, byte[] later);

  /** Returns a merger that calls a function. */
  static Merger of(String name, BinaryOperator<byte[]> function) {
    checkArgument(name != null && function != null, "A merger needs a name and a function.");
    return new Merger() {
      @Override
      public String name() {
        return name;
      }

      @Override
      public byte[] merge(byte[] earlier, byte[] later) {
        return function.apply(earlier, later);
      }
    };
  }
}
