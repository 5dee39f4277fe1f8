package dev.tegula.testing;

import com.google.common.primitives.Longs;
import dev.tegula.internal.strategy.AdaptiveProvider;
import dev.tegula.internal.strategy.LeveledProvider;
import dev.tegula.spi.StrategyProvider;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The random choices of one history: options, keys, values and batches, all from one seed. */
final class Dice {
  private static final char[] ALPHABET = {0x00, 0x01, 'a', 'b', 0x7F, 0x80, 0xFE, 0xFF};

  private static final List<StrategyProvider> STRATEGIES =
      Stream.concat(
              Stream.of(new LeveledProvider(), new AdaptiveProvider()),
              ServiceLoader.load(StrategyProvider.class).stream().map(ServiceLoader.Provider::get))
          .toList();

  private final Random random;
  private final List<String> keys = new ArrayList<>();
  private final List<String> keyspaces;
  private final boolean expires;
  private final boolean erases;
  private final String merger;
  private int serial;

  Dice(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    keyspaces = oneIn(3) ? List.of("") : List.of("", "", "a", "../b", "\u00E7");
    expires = !oneIn(3);
    erases = !oneIn(3);
    merger = oneOf(List.of("none", "none", "append", "append", "sum"));
    List<String> prefixes = List.of("", letters(1), letters(9), letters(oneOf(3, 20, 300)));
    for (int count = oneOf(8, 60, 250); keys.size() < count; ) {
      keys.add(prefixes.get(below(prefixes.size())) + letters(below(oneOf(3, 12))));
    }
  }

  int below(int bound) {
    return random.nextInt(bound);
  }

  boolean oneIn(int odds) {
    return below(odds) == 0;
  }

  int oneOf(int... choices) {
    return choices[below(choices.length)];
  }

  <T> T oneOf(List<T> choices) {
    return choices.get(below(choices.size()));
  }

  private String letters(int length) {
    StringBuilder letters = new StringBuilder();
    while (letters.length() < length) {
      letters.append(ALPHABET[below(ALPHABET.length)]);
    }
    return letters.toString();
  }

  List<String> allKeys() {
    return keys;
  }

  /**
   * Returns the names of the keyspaces that this history may use. The default one has the empty
   * name.
   */
  Set<String> allKeyspaces() {
    return new TreeSet<>(keyspaces);
  }

  String keyspace() {
    return oneOf(keyspaces);
  }

  String key() {
    return oneOf(keys);
  }

  /** Returns a key that may well be absent: one of the usual ones, shortened or lengthened. */
  String nearKey() {
    String key = key();
    return key.substring(0, oneIn(3) ? below(key.length() + 1) : key.length())
        + letters(oneOf(0, 0, 1));
  }

  /** Returns a value that, unless it is empty, no other write has. */
  String value() {
    if (merger.equals("sum")) {
      return State.string(Longs.toByteArray(random.nextLong()));
    }
    int length = oneIn(60) ? below(9000) : below(oneOf(2, 40, 40, 700));
    return length == 0 ? "" : serial++ + letters(1).repeat(length);
  }

  /** Returns a put or a deletion. In some histories, puts may expire soon after a time. */
  State.Put put(Instant now) {
    return new State.Put(keyspace(), key(), oneIn(4) ? null : value(), expiry(now));
  }

  boolean sums() {
    return merger.equals("sum");
  }

  boolean merges() {
    return !merger.equals("none");
  }

  /** Returns a merge operand. Half of them are for three hot keys. */
  State.Merge merge(Instant now) {
    return new State.Merge(
        keyspace(),
        oneIn(2) ? keys.get(below(3)) : key(),
        value(),
        expiry(now),
        merger.equals("sum"));
  }

  private Instant expiry(Instant now) {
    return expires && oneIn(4) ? now.plusSeconds(1 + below(6)) : null;
  }

  State.Write write(Instant now) {
    return erases && oneIn(25) ? erase() : merges() && oneIn(2) ? merge(now) : put(now);
  }

  /** Returns writes for a batch, whose operands can have no expiry of their own. */
  List<State.Write> writes(int count, Instant now) {
    return Stream.generate(() -> write(now))
        .filter(write -> !(write instanceof State.Merge merge && merge.expiry() != null))
        .limit(count)
        .toList();
  }

  private State.Write erase() {
    List<String> bounds = Stream.of(nearKey(), nearKey()).sorted().toList();
    return new State.Erase(
        keyspace(),
        bounds.get(0),
        oneIn(10) ? null : oneIn(2) ? bounds.get(0) + "\u00FF" : bounds.get(1));
  }

  /**
   * Returns options for a keyspace, often with any strategy on the class path that passes a test.
   */
  Map<String, String> keyspaceOptions(Predicate<StrategyProvider> suitable) {
    Map<String, String> options = options();
    options
        .keySet()
        .removeIf(
            key -> !key.matches("table.size|level.*|values.threshold|compression|filter.*|merger"));
    List<String> strategies =
        STRATEGIES.stream().filter(suitable).map(StrategyProvider::name).toList();
    if (!oneIn(3) && !strategies.isEmpty()) {
      options.put("strategy", oneOf(strategies));
      options.put("strategy.change", "true");
    }
    return options;
  }

  /** Returns options for one open, under which the tree compacts constantly. */
  Map<String, String> options() {
    Map<String, String> options = new TreeMap<>();
    options.put("memtable.size", "" + oneOf(1, 500, 2000, 8000, 30_000));
    options.put("memtable.count", "" + oneOf(2, 3, 5));
    options.put("table.size", "" + oneOf(1, 1000, 5000, 20_000));
    options.put("level.base", "" + oneOf(500, 3000, 20_000));
    options.put("level.growth", "" + oneOf(2, 3, 10));
    options.put("level0.trigger", "" + oneOf(1, 2, 4));
    options.put("compaction.threads", "" + oneOf(1, 2, 4));
    options.put("flush.threads", "" + oneOf(0, 1, 2, 3));
    options.put("values.threshold", oneOf(List.of("off", "off", "auto", "auto", "0", "30", "500")));
    options.put("values.segment", "" + oneOf(300, 5000, 100_000));
    options.put("values.garbage", "" + oneOf(0, 0, 20, 60));
    options.put("compression", oneOf(List.of("none", "none", "none", "none", "lz4", "zstd")));
    options.put("compression.cache", "" + oneOf(0, 100_000));
    options.put("filter", oneOf(List.of("blocked", "guava")));
    options.put("merger", merger);
    options.put("filter.bits", "" + oneOf(1, 10));
    options.put("read.mode", oneOf(List.of("mapped", "mapped", "positional")));
    options.put("log.retention", "" + oneOf(0, 0, 1, 20_000));
    options.put("durability", oneOf(List.of("buffered", "logged", "logged", "sync")));
    return options;
  }
}
