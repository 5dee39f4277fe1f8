package dev.tegula.spi;

import dev.tegula.internal.util.OptionParsers;
import java.util.List;
import java.util.function.Function;

/**
 * One option: its key, its default and how to read it from text.
 *
 * @param <T> the type of its values, whose {@code toString} reads back as the same value
 */
public final class Setting<T> {
  private final String key;
  private final T defaultValue;
  private final Function<String, T> parser;

  private Setting(String key, T defaultValue, Function<String, T> parser) {
    this.key = key;
    this.defaultValue = defaultValue;
    this.parser = parser;
  }

  /** Returns an option whose parser explains bad text with an {@link IllegalArgumentException}. */
  public static <T> Setting<T> of(String key, T defaultValue, Function<String, T> parser) {
    return new Setting<>(key, defaultValue, parser);
  }

  /** Returns a size option: {@code 1048576}, {@code 1M}, {@code 1MB} or {@code 1 MiB}. */
  public static Setting<Long> size(String key, long defaultValue, long min, long max) {
    return of(key, defaultValue, text -> OptionParsers.size(text, min, max));
  }

  /** Returns an option that is a whole number. */
  public static Setting<Integer> count(String key, int defaultValue, int min, int max) {
    return of(key, defaultValue, text -> OptionParsers.count(text, min, max));
  }

  /** Returns an option that is {@code true} or {@code false}. */
  public static Setting<Boolean> flag(String key, boolean defaultValue) {
    return of(
        key,
        defaultValue,
        text -> OptionParsers.choice(text, List.of("true", "false")).equals("true"));
  }

  /** Returns an option that is one of some lower-case words, the first being the default. */
  public static Setting<String> choice(String key, String... words) {
    List<String> choices = List.of(words);
    return of(key, choices.get(0), text -> OptionParsers.choice(text, choices));
  }

  /** Returns the key. */
  public String key() {
    return key;
  }

  /** Returns the value that applies when none is given, stored or preferred by the strategy. */
  public T defaultValue() {
    return defaultValue;
  }

  /**
   * Reads a value, ignoring space around it.
   *
   * @throws IllegalArgumentException naming the key, the text and what would be valid
   */
  public T parse(String text) {
    try {
      return parser.apply(text.strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The option " + key + " cannot be '" + text + "'. " + e.getMessage(), e);
    }
  }

  @Override
  public String toString() {
    return key;
  }
}
