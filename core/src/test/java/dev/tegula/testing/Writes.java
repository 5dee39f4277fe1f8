package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.tegula.Durability;
import dev.tegula.KeyRange;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.StoreWriter;
import dev.tegula.Stores;
import dev.tegula.WriteBatch;
import dev.tegula.spi.StrategyProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The random writes of a {@link History}, to one open store. */
record Writes(Store store, Dice dice, Promises promises) {
  static WriteBatch batchOf(Store store, List<? extends State.Write> writes) {
    WriteBatch batch = new WriteBatch();
    for (State.Write write : writes) {
      Keyspace keyspace = State.keyspace(store, write.keyspace());
      if (write instanceof State.Erase erase) {
        batch.deleteRange(keyspace, rangeOf(erase));
      } else if (write instanceof State.Merge merge) {
        batch.merge(keyspace, State.raw(merge.key()), State.raw(merge.operand()));
      } else if (write instanceof State.Put put) {
        byte[] key = State.raw(put.key());
        if (put.value() == null) {
          batch.delete(keyspace, key);
        } else {
          batch.put(
              keyspace,
              key,
              State.raw(put.value()),
              put.expiry() == null ? Instant.MAX : put.expiry());
        }
      }
    }
    return batch;
  }

  private static KeyRange rangeOf(State.Erase erase) {
    byte[] from = State.raw(erase.from());
    return erase.to() == null
        ? KeyRange.atLeast(from)
        : KeyRange.between(from, State.raw(erase.to()));
  }

  /** Makes a write with the method of its name. */
  static void apply(StoreWriter writer, State.Write write, Instant now) {
    if (write instanceof State.Erase erase) {
      writer.deleteRange(rangeOf(erase));
    } else if (write instanceof State.Merge merge) {
      if (merge.expiry() == null) {
        writer.merge(State.raw(merge.key()), State.raw(merge.operand()));
      } else {
        writer.merge(
            State.raw(merge.key()),
            State.raw(merge.operand()),
            Duration.between(now, merge.expiry()));
      }
    } else if (write instanceof State.Put put) {
      byte[] key = State.raw(put.key());
      if (put.value() == null) {
        writer.delete(key);
      } else if (put.expiry() == null) {
        writer.put(key, State.raw(put.value()));
      } else {
        writer.put(key, State.raw(put.value()), Duration.between(now, put.expiry()));
      }
    }
  }

  /** Returns a keyspace, having created it with random options if need be. */
  Keyspace keyspace(String name) {
    if (!name.isEmpty() && !store.keyspaces().contains(name)) {
      Options options = Options.from(dice.keyspaceOptions(this::suitsStorage));
      promises.changeKeyspace(name, true, () -> store.keyspace(name, options));
    }
    return State.keyspace(store, name);
  }

  private boolean suitsStorage(StrategyProvider strategy) {
    return !strategy.needsZones() || Stores.storage(store).zones().isPresent();
  }

  void reconfigure(String name) {
    boolean ordered = keyspace(name).isOrdered();
    store.keyspace(
        name,
        Options.from(
            dice.keyspaceOptions(
                strategy -> suitsStorage(strategy) && strategy.hashesKeys() != ordered)));
  }

  void drop(String name) {
    promises.attempt(List.of(State.Erase.all(name)));
    promises.changeKeyspace(name, false, () -> store.dropKeyspace(name));
    promises.acknowledge(Durability.SYNC);
  }

  private Durability usual() {
    return Durability.valueOf(store.options().asMap().get("durability").toUpperCase(Locale.ROOT));
  }

  void makeOne() {
    if (dice.oneIn(80)) {
      load();
    } else if (dice.oneIn(4)) {
      batch(dice.writes(1 + dice.below(dice.oneOf(3, 12)), promises.clock.instant()));
    } else if (dice.oneIn(4)) {
      replace();
    } else if (dice.merges() && dice.oneIn(150)) {
      mergeOften();
    } else {
      single(dice.write(promises.clock.instant()));
    }
  }

  void toEveryKeyspace() {
    batch(
        Sets.union(Set.of(""), store.keyspaces()).stream()
            .map(name -> new State.Put(name, dice.key(), dice.value(), null))
            .toList());
  }

  private void batch(List<? extends State.Write> writes) {
    Durability level = dice.oneOf(List.of(Durability.values()));
    writes.forEach(write -> keyspace(write.keyspace()));
    commit(writes, level, () -> store.write(batchOf(store, writes), level));
  }

  /** A call that writes nothing says nothing of the earlier writes, unless it syncs them. */
  private void commit(List<? extends State.Write> writes, Durability level, Runnable call) {
    if (writes.stream().allMatch(State.Write::isEmpty)) {
      call.run();
      if (level == Durability.SYNC) {
        promises.synced();
      }
    } else {
      promises.attempt(writes);
      call.run();
      promises.acknowledge(level);
    }
  }

  private void single(State.Write write) {
    Instant now = promises.clock.instant();
    Keyspace keyspace = keyspace(write.keyspace());
    if (write instanceof State.Put put
        && put.value() != null
        && put.expiry() != null
        && dice.oneIn(2)) {
      WriteBatch batch =
          new WriteBatch()
              .put(
                  State.raw(put.key()),
                  State.raw(put.value()),
                  Duration.between(now, put.expiry()));
      commit(List.of(write), usual(), () -> keyspace.write(batch));
    } else {
      commit(List.of(write), usual(), () -> apply(keyspace, write, now));
    }
  }

  /** Makes a key hot, which has the memtable keep a counter's total. */
  private void mergeOften() {
    State.Merge merge = dice.merge(promises.clock.instant());
    for (int i = merge.sums() ? 50 : 5; i > 0; i--) {
      single(merge);
    }
  }

  /** An update or a compare-and-set, with or without a time to live. */
  private void replace() {
    State.Put put = dice.put(promises.clock.instant());
    byte[] key = State.raw(put.key());
    byte[] value = State.raw(put.value());
    Keyspace keyspace = keyspace(put.keyspace());
    State.Contents current = promises.current().in(put.keyspace());
    byte[] before = State.raw(current.entries().get(put.key()));
    assertThat(keyspace.compareAndSet(key, State.raw("never written"), value))
        .as("compareAndSet with a wrong expected value")
        .isFalse();
    Duration lifetime =
        put.expiry() == null || value == null
            ? null
            : Duration.between(promises.clock.instant(), put.expiry());
    boolean compares = dice.oneIn(3);
    Instant expiry =
        lifetime != null && (compares || before == null)
            ? put.expiry()
            : current.expiries().get(put.key());
    promises.attempt(List.of(new State.Put(put.keyspace(), put.key(), put.value(), expiry)));
    if (compares) {
      assertThat(
              lifetime == null
                  ? keyspace.compareAndSet(key, before, value)
                  : keyspace.compareAndSetExpiring(key, before, value, lifetime))
          .as("compareAndSet with the current value")
          .isTrue();
    } else {
      UnaryOperator<byte[]> function =
          old -> {
            assertThat(old).as("the value passed to an update").isEqualTo(before);
            return value;
          };
      assertThat(
              lifetime == null
                  ? keyspace.update(key, function)
                  : keyspace.updateExpiring(key, lifetime, function))
          .as("the value returned by an update")
          .isEqualTo(value);
    }
    promises.acknowledge(usual());
  }

  private void load() {
    Keyspace keyspace = keyspace(dice.keyspace());
    NavigableMap<String, String> entries = new TreeMap<>();
    IntStream.rangeClosed(0, dice.below(dice.oneOf(3, 60)))
        .forEach(i -> entries.put(dice.key(), dice.value()));
    promises.attempt(
        entries.entrySet().stream()
            .map(each -> new State.Put(keyspace.name(), each.getKey(), each.getValue(), null))
            .toList());
    keyspace.load(
        entries.entrySet().stream()
            .map(each -> Map.entry(State.raw(each.getKey()), State.raw(each.getValue())))
            .iterator());
    promises.acknowledge(Durability.SYNC);
  }
}
