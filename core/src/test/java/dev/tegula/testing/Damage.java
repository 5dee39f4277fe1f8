package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.tegula.CorruptionException;
import dev.tegula.KeyRange;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.internal.io.FileNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Damages the files of a store, and accepts only the right answer or a precise complaint. */
final class Damage {
  private static final int TRIALS = 150;

  private final ManualClock clock = new ManualClock();
  private final Dice dice;
  private final Medium medium;
  private final Random random;
  private final Options options;
  private final State expected;
  private final Map<String, byte[]> killed;
  private final Map<String, byte[]> closed;

  /** Makes a store, and keeps its files as they were after a last sync and after closing. */
  Damage(long seed, Map<String, String> fixed, Medium medium) {
    this.medium = medium;
    random = new Random(seed);
    dice = new Dice(seed);
    Map<String, String> chosen = dice.options();
    chosen.putAll(fixed);
    chosen.put("memtable.size", "8K");

    options = Options.from(chosen).toBuilder().clock(clock).build();
    SimulatedDisk disk = new SimulatedDisk();
    List<State.Write> writes = dice.writes(200, clock.instant());
    List<State.Write> late = dice.writes(60, clock.instant());
    try (Store store = open(disk)) {
      Sets.difference(dice.allKeyspaces(), Set.of(""))
          .forEach(
              name ->
                  store.keyspace(
                      name,
                      Options.from(dice.keyspaceOptions(strategy -> !strategy.needsZones()))));
      writes.forEach(write -> store.write(Writes.batchOf(store, List.of(write))));
      store.flush();
      store.awaitIdle();
      late.forEach(write -> store.write(Writes.batchOf(store, List.of(write))));
      store.sync();
      killed = disk.files();
    }
    closed = disk.files();
    expected = State.empty().after(writes).after(late);
  }

  private Store open(SimulatedDisk disk) {
    return Stores.open(
        medium.over(disk.storage(), random), new SeededScheduler(0, () -> {}), options);
  }

  /** Returns how many of the trials were reported as corruption. */
  long run() {
    long reported = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
      boolean clean = dice.oneIn(2);
      Map<String, byte[]> files = new TreeMap<>(clean ? closed : killed);
      String suffix =
          isDirect() ? dice.oneOf(List.of("manifest", "table", "cluster", "log", "values")) : "";
      List<String> names =
          files.keySet().stream()
              .filter(name -> name.endsWith(suffix) && files.get(name).length > 0)
              .toList();
      if (!names.isEmpty()) {
        String name = dice.oneOf(names);
        // Cutting off the end of a file that a crash left open cannot be told from the crash.
        files.compute(
            name,
            (key, bytes) ->
                clean || suffix.equals("table") || suffix.equals("values")
                    ? harm(bytes)
                    : flip(bytes));
        reported += isReported(files, name) ? 1 : 0;
      }
    }
    return reported;
  }

  /** Returns whether the files on the disk are the engine's own. */
  private boolean isDirect() {
    return closed.containsKey(FileNames.MANIFEST);
  }

  private int offsetIn(byte[] bytes) {
    int distance = dice.below(Math.min(bytes.length, dice.oneOf(60, Integer.MAX_VALUE)));
    return dice.oneIn(2) ? distance : bytes.length - 1 - distance;
  }

  private byte[] flip(byte[] bytes) {
    byte[] flipped = bytes.clone();
    flipped[offsetIn(bytes)] ^= (byte) (1 << dice.below(8));
    return flipped;
  }

  private byte[] harm(byte[] bytes) {
    return switch (dice.below(8)) {
      case 0 -> null;
      case 1 -> Arrays.copyOf(bytes, offsetIn(bytes));
      case 2 -> Arrays.copyOf(Arrays.copyOf(bytes, offsetIn(bytes)), bytes.length);
      default -> flip(bytes);
    };
  }

  /**
   * If the store opens, it must take writes, never show an older value, and be emptied of the
   * damage.
   */
  private void goOn(SimulatedDisk disk, String name) {
    try {
      open(disk).close();
    } catch (CorruptionException refused) {
      return;
    }
    List<State.Write> writes = new ArrayList<>(dice.writes(40, clock.instant()));
    try (Store store = open(disk)) {
      writes.removeIf(write -> !isAccepted(store, write));
      store.compact();
    }
    try (Store store = open(disk)) {
      State now = expected.after(writes);
      dice.allKeyspaces()
          .forEach(keyspace -> checkGets(State.keyspace(store, keyspace), now, writes, name));
      try {
        Promises.requireAmong(List.of(now), State.of(store));
      } catch (CorruptionException e) {
        assertThat(e).hasMessageContaining("tegula salvage");
      }

      dice.allKeyspaces()
          .forEach(keyspace -> State.keyspace(store, keyspace).deleteRange(KeyRange.all()));
      store.compact();
      store.verify();
      assertThat(store.stats().damagedFiles()).as("damaged files of an emptied store").isZero();
      Crashes.assertNoOrphans(store, Stores.storage(store));
    }
    disk.assertReleased();
  }

  /** An operand is refused if the expiry that it would inherit has been lost. */
  private static boolean isAccepted(Store store, State.Write write) {
    try {
      store.write(Writes.batchOf(store, List.of(write)));
      return true;
    } catch (CorruptionException e) {
      assertThat(write).as("a write refused with %s", e).isInstanceOf(State.Merge.class);
      return false;
    }
  }

  /** A get may fail only for a key that has not been put since the damage. */
  private void checkGets(Keyspace keyspace, State now, List<State.Write> since, String damaged) {
    Set<String> rewritten =
        since.stream()
            .filter(write -> write instanceof State.Put && write.keyspace().equals(keyspace.name()))
            .map(put -> ((State.Put) put).key())
            .collect(Collectors.toSet());
    for (String key : dice.allKeys()) {
      try {
        checkGet(keyspace, key, now, damaged);
      } catch (CorruptionException e) {
        assertThat(rewritten)
            .as("keys written since the damage, against %s", e)
            .doesNotContain(key);
      }
    }
  }

  private static void checkGet(Keyspace keyspace, String key, State state, String damaged) {
    assertThat(State.string(keyspace.get(State.raw(key))))
        .as("a get of %s with %s damaged", key, damaged)
        .isEqualTo(state.in(keyspace.name()).entries().get(key));
  }

  private boolean isReported(Map<String, byte[]> files, String name) {
    SimulatedDisk disk = SimulatedDisk.holding(files);
    boolean verified = false;
    if (dice.oneIn(4)) {
      goOn(SimulatedDisk.holding(files), name);
    }
    try (Store store = open(disk)) {
      if (dice.oneIn(3)) {
        store.compact();
      } else if (dice.oneIn(3)) {
        store.verify();
        verified = true;
      }
      if (dice.oneIn(2)) {
        expected
            .keyspaces()
            .forEach(
                (keyspace, contents) ->
                    contents
                        .entries()
                        .keySet()
                        .forEach(
                            key -> checkGet(State.keyspace(store, keyspace), key, expected, name)));
      }
      Promises.requireAmong(List.of(expected), State.of(store));
      return false;
    } catch (CorruptionException e) {
      assertThat(verified).as("verify() missed %s", e).isFalse();
      // Collection copies a damaged value as it is, to a file of another name.
      if (isDirect()
          && !e.getMessage().matches(".*a value (fails its checksum|cannot be decompressed).*")) {
        assertThat(e)
            .as("the report of damage to %s", name)
            .hasMessageContaining(name)
            .hasMessageContaining(files.containsKey(name) ? "offset" : "missing");
      }
      assertThat(e).as("the report of damage to %s", name).hasMessageFindingMatch("offset|missing");
      return true;
    } finally {
      disk.assertReleased();
    }
  }
}
