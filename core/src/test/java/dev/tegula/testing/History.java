package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Durability;
import dev.tegula.Snapshot;
import dev.tegula.Store;
import dev.tegula.Stores;
import dev.tegula.WriteBatch;
import dev.tegula.internal.entry.KeyOrder;
import dev.tegula.testing.State.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Random calls to every method of a store, with each answer checked against a model. */
final class History implements AutoCloseable {
  private static final int MAX_HELD = 4;

  private record Held(Snapshot snapshot, State state) {}

  private final Dice dice;
  private final Function<Map<String, String>, Store> opener;
  private final Promises promises;
  private final List<Held> snapshots = new ArrayList<>();
  private final List<Walk> walks = new ArrayList<>();
  private Store store;
  private Durability durability;
  private boolean opening;

  /** Prepares a history of a store that holds what the promises say. */
  History(Dice dice, Promises promises, Function<Map<String, String>, Store> opener) {
    this.dice = dice;
    this.promises = promises;
    this.opener = opener;
  }

  /** Makes one random call, or opens the store if it is closed. */
  void step() {
    if (store == null) {
      open();
      return;
    }
    int roll = dice.below(1000);
    if (roll < 520) {
      write();
    } else if (roll < 750) {
      get();
    } else if (roll < 900) {
      walk();
    } else if (roll < 950) {
      snapshot();
    } else if (roll < 994) {
      maintain();
    } else {
      close();
    }
  }

  private void open() {
    opening = true;
    store = opener.apply(dice.options());
    durability =
        Durability.valueOf(store.options().asMap().get("durability").toUpperCase(Locale.ROOT));
    promises.opened(contents());
    opening = false;
  }

  private State contents() {
    return State.of(store);
  }

  /** Learns what became of the call that failed. Storage must work meanwhile. */
  void afterFailure() {
    walks.forEach(Walk::close);
    walks.clear();
    if (store != null && opening) {
      promises.opened(contents());
    } else if (store != null) {
      promises.failed(contents());
    }
    opening = false;
  }

  /** Makes one write, opening the store first if need be. */
  void stepWriting() {
    if (store == null) {
      open();
    }
    write();
  }

  private void write() {
    boolean batched = dice.oneIn(4);
    List<Write> writes = dice.writes(batched ? 1 + dice.below(dice.oneOf(3, 12)) : 1);
    Durability level = batched ? dice.oneOf(List.of(Durability.values())) : durability;
    byte[] key = State.raw(writes.get(0).key());
    byte[] value = State.raw(writes.get(0).value());
    String before = promises.current().entries().get(writes.get(0).key());
    promises.attempt(writes);
    if (batched) {
      store.write(batchOf(writes), level);
    } else if (dice.oneIn(5)) {
      byte[] result =
          store.update(
              key,
              old -> {
                assertThat(State.string(old)).isEqualTo(before);
                return value;
              });
      assertThat(result).isEqualTo(value);
    } else if (value == null) {
      store.delete(key);
    } else {
      store.put(key, value);
    }
    promises.acknowledge(level);
  }

  static WriteBatch batchOf(List<Write> writes) {
    WriteBatch batch = new WriteBatch();
    for (Write write : writes) {
      if (write.value() == null) {
        batch.delete(State.raw(write.key()));
      } else {
        batch.put(State.raw(write.key()), State.raw(write.value()));
      }
    }
    return batch;
  }

  private void get() {
    String key = dice.nearKey();
    if (!snapshots.isEmpty() && dice.oneIn(2)) {
      Held held = dice.oneOf(snapshots);
      assertThat(State.string(held.snapshot.get(State.raw(key))))
          .isEqualTo(held.state.entries().get(key));
    } else {
      assertThat(State.string(store.get(State.raw(key))))
          .isEqualTo(promises.current().entries().get(key));
    }
  }

  private void walk() {
    if (walks.isEmpty() || dice.oneIn(2)) {
      Held held = snapshots.isEmpty() || dice.oneIn(2) ? null : dice.oneOf(snapshots);
      KeyOrder order = Stores.order(store);
      walks.add(
          order.isHashed() || dice.oneIn(8)
              ? held == null
                  ? new Walk(promises.current(), order, store.scanUnordered())
                  : new Walk(held.state, order, held.snapshot.scanUnordered())
              : held == null
                  ? new Walk(dice, promises.current(), store::scan, store::scanReverse)
                  : new Walk(dice, held.state, held.snapshot::scan, held.snapshot::scanReverse));
    }
    dice.oneOf(walks).advance(dice);
    if (walks.size() > MAX_HELD || dice.oneIn(3)) {
      walks.remove(dice.below(walks.size())).close();
    }
  }

  private void snapshot() {
    if (snapshots.isEmpty() || (snapshots.size() < MAX_HELD && dice.oneIn(2))) {
      snapshots.add(new Held(store.snapshot(), promises.current()));
    } else {
      snapshots.remove(dice.below(snapshots.size())).snapshot.close();
    }
  }

  private void maintain() {
    switch (dice.below(8)) {
      case 0, 1, 2 -> {
        store.sync();
        promises.synced();
      }
      case 3, 4 -> {
        store.flush();
        promises.synced();
        assertThat(store.stats().memtables()).isZero();
      }
      case 5 -> {
        store.compact();
        promises.synced();
      }
      case 6 -> store.awaitIdle();
      default -> Promises.requireAmong(List.of(promises.current()), contents());
    }
  }

  /** Closes the store, with its snapshots and cursors still open. */
  @Override
  public void close() {
    Store closing = store;
    store = null;
    snapshots.clear();
    walks.clear();
    if (closing != null) {
      closing.close();
      promises.closed();
    }
  }
}
