package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Durability;
import dev.tegula.KeyRange;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.WriteBatch;
import dev.tegula.spi.StrategyProvider;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The random writes of a {@link History}, to one open store. */
record Writes(Store store, Dice dice, Promises promises) {
  static WriteBatch batchOf(Store store, List<? extends State.Write> writes) {
    WriteBatch batch = new WriteBatch();
    for (State.Write write : writes) {
      Keyspace keyspace = State.keyspace(store, write.keyspace());
      if (write instanceof State.Erase erase) {
        byte[] from = State.raw(erase.from());
        batch.deleteRange(
            keyspace,
            erase.to() == null
                ? KeyRange.atLeast(from)
                : KeyRange.between(from, State.raw(erase.to())));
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
      batch();
    } else if (dice.oneIn(4)) {
      replace();
    } else {
      put();
    }
  }

  void batch() {
    List<State.Write> writes =
        dice.writes(1 + dice.below(dice.oneOf(3, 12)), promises.clock.instant());
    Durability level = dice.oneOf(List.of(Durability.values()));
    writes.forEach(write -> keyspace(write.keyspace()));
    promises.attempt(writes);
    store.write(batchOf(store, writes), level);
    promises.acknowledge(level);
  }

  private void put() {
    State.Put put = dice.put(promises.clock.instant());
    byte[] key = State.raw(put.key());
    Keyspace keyspace = keyspace(put.keyspace());
    promises.attempt(List.of(put));
    if (put.value() == null) {
      keyspace.delete(key);
    } else if (put.expiry() == null) {
      keyspace.put(key, State.raw(put.value()));
    } else {
      Duration lifetime = Duration.between(promises.clock.instant(), put.expiry());
      if (dice.oneIn(2)) {
        keyspace.put(key, State.raw(put.value()), lifetime);
      } else {
        keyspace.write(new WriteBatch().put(key, State.raw(put.value()), lifetime));
      }
    }
    promises.acknowledge(usual());
  }

  /** An update or a compare-and-set, either of which keeps the key's expiry. */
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
    promises.attempt(
        List.of(
            new State.Put(
                put.keyspace(), put.key(), put.value(), current.expiries().get(put.key()))));
    if (dice.oneIn(3)) {
      assertThat(keyspace.compareAndSet(key, before, value))
          .as("compareAndSet with the current value")
          .isTrue();
    } else {
      byte[] result =
          keyspace.update(
              key,
              old -> {
                assertThat(old).as("the value passed to an update").isEqualTo(before);
                return value;
              });
      assertThat(result).as("the value returned by an update").isEqualTo(value);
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
