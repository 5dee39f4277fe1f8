package dev.tegula.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Utf8;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.StringAppendOperator;

/**
 * The settings of a column family that are needed to read it correctly.
 *
 * @param mergeOperator the operator as the options file spells it, or empty if there is none
 * @param timeToLive null unless the family belongs to a {@code TtlDB}, whose values end in a
 *     timestamp. Zero means that they never expire
 */
record ColumnFamily(String name, String mergeOperator, @Nullable Duration timeToLive) {
  private static final String BYTEWISE = "leveldb.BytewiseComparator";

  /**
   * RocksDB does not escape ; { or }, and a delimiter that is not UTF-8 has been lost in decoding.
   */
  private static final Pattern APPEND =
      Pattern.compile(
          "\\{(?:id=StringAppendOperator;delimiter=([^{};\\uFFFD]*);|delimiter=([^{};\\uFFFD]*);id=StringAppendOperator;?)}");

  private static final Pattern TTL = Pattern.compile(".*[{;]ttl=(-?\\d{1,10})[;}].*");

  /**
   * The built-in operators that have no settings, by the name in the file and the name that selects
   * one.
   */
  private static final Map<String, String> PLAIN_OPERATORS =
      Map.of(
          "UInt64AddOperator",
          "uint64add",
          "MaxOperator",
          "max",
          "PutOperator",
          "put",
          "BytesXOR",
          "bytesxor");

  /** Throws if the family could not be copied to a keyspace that means the same. */
  static ColumnFamily of(byte[] rawName, OptionsFile options) {
    if (rawName.length == 0 || rawName.length > 255 || !Utf8.isWellFormed(rawName)) {
      throw CommandException.of(
          "The column family '"
              + Printable.of(rawName)
              + "' cannot be a keyspace, whose name is 1 to 255 bytes of UTF-8.");
    }
    String name = new String(rawName, UTF_8);
    String comparator = options.of(name, "comparator");
    if (!comparator.isEmpty() && !comparator.equals(BYTEWISE)) {
      throw CommandException.of(
          "The column family '%s' has the comparator %s, and Tegula orders keys only as unsigned bytes. Copy it with a program that encodes the keys in that order."
              .formatted(name, comparator));
    }
    return new ColumnFamily(name, options.of(name, "merge_operator"), timeToLive(name, options));
  }

  private static @Nullable Duration timeToLive(String name, OptionsFile options) {
    String filter =
        options.of(name, "compaction_filter") + options.of(name, "compaction_filter_factory");
    if (!filter.contains("TtlCompactionFilter") && !filter.contains("Delete By TTL")) {
      return null;
    }
    Matcher seconds = TTL.matcher(filter);
    if (!seconds.matches()) {
      throw CommandException.of(
          "The column family '%s' belongs to a TtlDB, whose time to live is not recorded. Open it once as a TtlDB with RocksDB 7 or later, which records that."
              .formatted(name));
    }
    return Duration.ofSeconds(Math.max(0, Long.parseLong(seconds.group(1))));
  }

  /** Returns the name of its keyspace. */
  String keyspace() {
    return name.equals("default") ? "" : name;
  }

  /**
   * Returns whether it has a merge operator that cannot be rebuilt. RocksDB then fails at any
   * operand.
   */
  boolean lacksOperator() {
    return !mergeOperator.isEmpty()
        && !PLAIN_OPERATORS.containsKey(mergeOperator)
        && !APPEND.matcher(mergeOperator).matches();
  }

  ColumnFamilyOptions newOptions() {
    ColumnFamilyOptions options = new ColumnFamilyOptions();
    Matcher append = APPEND.matcher(mergeOperator);
    String plain = PLAIN_OPERATORS.get(mergeOperator);
    if (append.matches()) {
      String delimiter = OptionsFile.unescape(requireNonNullElse(append.group(1), append.group(2)));
      try (StringAppendOperator operator =
          delimiter.length() == 1 && delimiter.charAt(0) < 0x80
              ? new StringAppendOperator(delimiter.charAt(0))
              : new StringAppendOperator(delimiter)) {
        options.setMergeOperator(operator);
      }
    } else if (plain != null) {
      options.setMergeOperatorName(plain);
    }
    return options;
  }
}
