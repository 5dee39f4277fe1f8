package dev.tegula.internal.key;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import dev.tegula.Merger;
import dev.tegula.StoreException;
import dev.tegula.internal.util.OptionParsers;
import java.util.List;
import java.util.Map;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The merger of a keyspace: none, a built-in one, or a Java function, which may not have been
 * supplied. Immutable.
 */
public final class MergeOperator {
  /** The prefix that marks a value of the option {@code merger} as the name of a Java function. */
  public static final String JAVA = "java:";

  /** The name that salvage gives a merger that it cannot identify. Any other may replace it. */
  public static final String UNKNOWN = JAVA + "?";

  private static final String APPEND = "append";
  private static final Map<String, LongBinaryOperator> NUMERIC =
      Map.of("sum", Long::sum, "min", Math::min, "max", Math::max);

  public static final MergeOperator NONE = new MergeOperator("none", null);

  /** The value of the option {@code merger}. */
  public final String name;

  /** The function, if this is a built-in merger of longs. */
  public final @Nullable LongBinaryOperator numeric;

  public final @Nullable Merger function;

  /**
   * Creates the merger that the option names. The supplied function is used if it has that name.
   * Otherwise a {@link Merger} service of that name is looked up.
   */
  public MergeOperator(String name, @Nullable Merger supplied) {
    this.name = name;
    this.numeric = NUMERIC.get(name);
    this.function =
        supplied != null && name.equals(JAVA + supplied.name().strip())
            ? supplied
            : installed(name);
  }

  /** Returns the {@link Merger} service on the class path that has this name, or null. */
  private static @Nullable Merger installed(String name) {
    if (!name.startsWith(JAVA)) {
      return null;
    }
    List<Merger> found;
    try {
      found =
          ServiceLoader.load(Merger.class, Merger.class.getClassLoader()).stream()
              .map(ServiceLoader.Provider::get)
              .filter(each -> name.equals(JAVA + each.name().strip()))
              .toList();
    } catch (ServiceConfigurationError e) {
      throw new StoreException(
          "Could not load the Merger services to find " + name + ". " + e.getMessage(), e);
    }
    checkArgument(
        found.size() <= 1, "More than one service provides the merger %s: %s.", name, found);
    return found.isEmpty() ? null : found.get(0);
  }

  /** Reads the option. */
  public static String parse(String text) {
    return text.startsWith(JAVA) && text.length() > JAVA.length()
        ? text
        : OptionParsers.choice(text, List.of(NONE.name, "sum", "min", "max", APPEND));
  }

  public boolean exists() {
    return !name.equals(NONE.name);
  }

  public boolean isAvailable() {
    return function != null || numeric != null || name.equals(APPEND);
  }

  /** Throws unless an operand of this size may be written. */
  public void checkOperand(int size) {
    checkState(exists(), "The keyspace has no merger. Set its option merger, such as merger=sum.");
    checkArgument(
        numeric == null || size == Long.BYTES,
        "The merger %s needs operands of 8 bytes, as Codec.longs writes them, but this one has %s.",
        name,
        size);
  }

  /**
   * Combines a value and its operands, or operands alone, given oldest first.
   *
   * @throws StoreException if the merger is needed, and is missing or fails
   */
  public byte[] fold(List<byte[]> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    if (!isAvailable()) {
      throw new StoreException(
          "The key has operands for the merger %s, which has not been supplied. Pass it to Options.Builder.merger, or give a command its jar with --classpath. Running compact() with the merger turns the operands into values that any program can read."
              .formatted(name));
    }
    try {
      if (numeric != null) {
        return encode(
            parts.stream().mapToLong(MergeOperator::decode).reduce(numeric).orElseThrow());
      }
      return function == null ? concatenate(parts) : foldInPairs(function, parts);
    } catch (Throwable e) {
      throw new StoreException(
          "The merger %s failed: %s. The key's value and operands are kept until it is put or deleted."
              .formatted(name, e),
          e);
    }
  }

  /**
   * Folds each half recursively. If the result grows, this copies each byte O(log n) times, where a
   * loop would copy it O(n) times.
   */
  private static byte[] foldInPairs(Merger merger, List<byte[]> parts) {
    int half = parts.size() / 2;
    return half == 0
        ? parts.get(0).clone()
        : requireNonNull(
            merger.merge(
                foldInPairs(merger, parts.subList(0, half)),
                foldInPairs(merger, parts.subList(half, parts.size()))),
            "it returned null");
  }

  private static byte[] concatenate(List<byte[]> parts) {
    return com.google.common.primitives.Bytes.concat(parts.toArray(byte[][]::new));
  }

  /** Decodes a value of {@code Codec.longs}. */
  public static long decode(byte[] bytes) {
    checkArgument(
        bytes.length == Long.BYTES, "a value has %s bytes, but Codec.longs needs 8", bytes.length);
    return Longs.fromByteArray(bytes) ^ Long.MIN_VALUE;
  }

  private static byte[] encode(long number) {
    return Longs.toByteArray(number ^ Long.MIN_VALUE);
  }
}
