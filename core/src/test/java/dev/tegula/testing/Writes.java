package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Durability;
import dev.tegula.KeyRange;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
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
  static WriteBatch batchOf(List<? extends State.Write> writes) {
    WriteBatch batch = new WriteBatch();
    for (State.Write write : writes) {
      if (write instanceof State.Erase erase) {
        byte[] from = State.raw(erase.from());
        batch.deleteRange(
            erase.to() == null
                ? KeyRange.atLeast(from)
                : KeyRange.between(from, State.raw(erase.to())));
      } else if (write instanceof State.Put put) {
        byte[] key = State.raw(put.key());
        if (put.value() == null) {
          batch.delete(key);
        } else {
          batch.put(key, State.raw(put.value()), put.expiry() == null ? Instant.MAX : put.expiry());
        }
      }
    }
    return batch;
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
    promises.attempt(writes);
    store.write(batchOf(writes), level);
    promises.acknowledge(level);
  }

  private void put() {
    State.Put put = dice.put(promises.clock.instant());
    byte[] key = State.raw(put.key());
    promises.attempt(List.of(put));
    if (put.value() == null) {
      store.delete(key);
    } else if (put.expiry() == null) {
      store.put(key, State.raw(put.value()));
    } else if (dice.oneIn(2)) {
      store.put(
          key, State.raw(put.value()), Duration.between(promises.clock.instant(), put.expiry()));
    } else {
      store.write(
          new WriteBatch()
              .put(
                  key,
                  State.raw(put.value()),
                  Duration.between(promises.clock.instant(), put.expiry())));
    }
    promises.acknowledge(usual());
  }

  /** An update or a compare-and-set, either of which keeps the key's expiry. */
  private void replace() {
    State.Put put = dice.put(promises.clock.instant());
    byte[] key = State.raw(put.key());
    byte[] value = State.raw(put.value());
    byte[] before = State.raw(promises.current().entries().get(put.key()));
    assertThat(store.compareAndSet(key, State.raw("never written"), value))
        .as("compareAndSet with a wrong expected value")
        .isFalse();
    promises.attempt(
        List.of(
            new State.Put(put.key(), put.value(), promises.current().expiries().get(put.key()))));
    if (dice.oneIn(3)) {
      assertThat(store.compareAndSet(key, before, value))
          .as("compareAndSet with the current value")
          .isTrue();
    } else {
      byte[] result =
          store.update(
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
    NavigableMap<String, String> entries = new TreeMap<>();
    IntStream.rangeClosed(0, dice.below(dice.oneOf(3, 60)))
        .forEach(i -> entries.put(dice.key(), dice.value()));
    promises.attempt(
        entries.entrySet().stream()
            .map(each -> new State.Put(each.getKey(), each.getValue(), null))
            .toList());
    store.load(
        entries.entrySet().stream()
            .map(each -> Map.entry(State.raw(each.getKey()), State.raw(each.getValue())))
            .iterator());
    promises.acknowledge(Durability.SYNC);
  }
}
