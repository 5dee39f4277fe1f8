package dev.tegula.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import com.google.common.collect.Lists;
import dev.tegula.KeyRange;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.Store;
import dev.tegula.StoreReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Random calls to every method of a store, with each answer checked against a model. */
final class History implements AutoCloseable {
  private static final int MAX_HELD = 4;

  /** Where a history's stores come from. */
  interface Stage {
    Store open(Options options);

    /**
     * Makes a checkpoint or restores a new backup, or makes a conversion if there are options for
     * one, and opens it.
     */
    Store copy(Store store, Optional<Options> conversion);
  }

  private record Held(Snapshot snapshot, State state) {}

  /** A keyspace as it is now or in a snapshot, and what it should hold. */
  private record View(Keyspace keyspace, StoreReader reader, State.Contents expected) {}

  private final Dice dice;
  private final Stage stage;
  private final Promises promises;
  private final List<Held> snapshots = new ArrayList<>();

  /** The open cursors, with the names of their keyspaces. */
  private final List<Map.Entry<String, Walk>> walks = new ArrayList<>();

  private final List<OpenTransaction> transactions = new ArrayList<>();
  private Store store;
  private Writes writes;
  private boolean opening;

  /** Prepares a history of a store that holds what the promises say. */
  History(Dice dice, Promises promises, Stage stage) {
    this.dice = dice;
    this.promises = promises;
    this.stage = stage;
  }

  /** Returns the store, or null if it is closed. */
  Store store() {
    return opening ? null : store;
  }

  /** Makes one random call, or opens the store if it is closed. */
  void step() {
    if (store == null) {
      open();
      return;
    }
    int roll = dice.below(1000);
    if (roll < 420) {
      writes.makeOne();
    } else if (roll < 580) {
      transact();
    } else if (roll < 760) {
      get();
    } else if (roll < 890) {
      walk();
    } else if (roll < 940) {
      snapshot();
    } else if (roll < 950) {
      promises.pass(Duration.ofSeconds(dice.oneOf(1, 3)));
    } else if (roll < 994) {
      maintain();
    } else {
      close();
    }
  }

  private Options options() {
    return Options.from(dice.options()).toBuilder().clock(promises.clock).build();
  }

  private void open() {
    opening = true;
    store = stage.open(options());
    writes = new Writes(store, dice, promises);
    promises.opened(State.of(store));
    promises.requireKeyspaces(store);
    opening = false;
  }

  /** Learns what became of the call that failed. Storage must work meanwhile. */
  void afterFailure() {
    walks.forEach(walk -> walk.getValue().close());
    walks.clear();
    endTransactions();
    if (store != null && opening) {
      promises.opened(State.of(store));
    } else if (store != null) {
      promises.failed(State.of(store));
    }
    opening = false;
  }

  /** Writes one batch to every keyspace, opening the store first if need be. */
  void stepWriting() {
    if (store == null) {
      open();
    }
    writes.toEveryKeyspace();
  }

  /** Returns the name of a keyspace that exists. */
  private String anyKeyspace() {
    String name = dice.keyspace();
    return store.keyspaces().contains(name) ? name : "";
  }

  private View view() {
    String name = anyKeyspace();
    Keyspace keyspace = State.keyspace(store, name);
    if (snapshots.isEmpty() || dice.oneIn(2)) {
      return new View(keyspace, keyspace, promises.current().in(name));
    }
    Held held = dice.oneOf(snapshots);
    return new View(
        keyspace, name.isEmpty() ? held.snapshot : held.snapshot.in(keyspace), held.state.in(name));
  }

  private void get() {
    View view = view();
    StoreReader reader = view.reader;
    Map<String, String> expected = view.expected.entries();
    String key = dice.nearKey();
    if (dice.oneIn(8)) {
      List<String> keys =
          Stream.concat(Stream.of(key), Stream.generate(dice::key).limit(dice.oneOf(0, 2, 2, 35)))
              .toList();
      assertThat(Lists.transform(reader.getAll(Lists.transform(keys, State::raw)), State::string))
          .as("getAll of %s", keys)
          .isEqualTo(Lists.transform(keys, expected::get));
    } else if (dice.oneIn(8)) {
      ByteBuffer buffer = ByteBuffer.allocate(dice.oneOf(2, 50, 10_000)).position(1);
      String value = expected.get(key);
      assertThat(reader.get(State.raw(key), buffer))
          .as("the length from a get of %s into a buffer", key)
          .isEqualTo(value == null ? -1 : value.length());
      assertThat(ISO_8859_1.decode(buffer.flip().position(1)).toString())
          .as("the buffer after a get of %s", key)
          .isEqualTo(value == null || value.length() >= buffer.capacity() ? "" : value);
    } else {
      assertThat(State.string(reader.get(State.raw(key))))
          .as("a get of %s", key)
          .isEqualTo(expected.get(key));
    }
  }

  private void walk() {
    if (walks.isEmpty() || dice.oneIn(2)) {
      View view = view();
      walks.add(
          Map.entry(
              view.keyspace.name(), new Walk(dice, view.expected, view.keyspace, view.reader)));
    }
    dice.oneOf(walks).getValue().advance(dice);
    if (walks.size() > MAX_HELD || dice.oneIn(3)) {
      walks.remove(dice.below(walks.size())).getValue().close();
    }
  }

  private void transact() {
    if (transactions.isEmpty() || (transactions.size() < MAX_HELD && dice.oneIn(4))) {
      transactions.add(new OpenTransaction(writes));
    }
    OpenTransaction transaction = dice.oneOf(transactions);
    for (int steps = dice.oneOf(1, 3); steps > 0; steps--) {
      transaction.step();
    }
    if (dice.oneIn(2)) {
      transactions.remove(transaction);
      try (transaction) {
        if (!dice.oneIn(8)) {
          transaction.commit();
        }
      }
    }
  }

  private void endTransactions() {
    transactions.forEach(OpenTransaction::close);
    transactions.clear();
  }

  private void snapshot() {
    if (snapshots.isEmpty() || (snapshots.size() < MAX_HELD && dice.oneIn(2))) {
      snapshots.add(new Held(store.snapshot(), promises.current()));
    } else {
      snapshots.remove(dice.below(snapshots.size())).snapshot.close();
    }
  }

  private void maintain() {
    switch (dice.below(33)) {
      case 0, 1, 2, 3, 4, 5, 6, 7 -> {
        store.sync();
        promises.synced();
      }
      case 8, 9, 10, 11, 12 -> {
        store.flush();
        promises.synced();
        assertThat(store.stats().memtables()).as("memtables left after a flush").isZero();
      }
      case 13, 14, 15 -> {
        store.compact();
        promises.synced();
      }
      case 16, 17, 18 -> store.awaitIdle();
      case 19 -> store.verify();
      case 20, 21 -> copy();
      case 22, 23, 24 -> drop(anyKeyspace());
      case 25, 26 ->
          Optional.of(anyKeyspace()).filter(name -> !name.isEmpty()).ifPresent(writes::reconfigure);
      case 27, 28 -> {
        State.keyspace(store, anyKeyspace())
            .compactRange(KeyRange.atLeast(State.raw(dice.nearKey())));
        promises.synced();
      }
      default -> Promises.requireAmong(List.of(promises.current()), State.of(store));
    }
  }

  private void drop(String name) {
    if (name.isEmpty()) {
      return;
    }
    endTransactions();
    Keyspace handle = store.keyspace(name);
    writes.drop(name);
    assertThatIllegalStateException()
        .as("a get from a dropped keyspace")
        .isThrownBy(() -> handle.get(new byte[0]));
    for (Map.Entry<String, Walk> each : walks) {
      if (each.getKey().equals(name)) {
        try (Walk walk = each.getValue()) {
          assertThatIllegalStateException()
              .as("a step in a dropped keyspace")
              .isThrownBy(() -> walk.advance(dice));
        }
      }
    }
    walks.removeIf(walk -> walk.getKey().equals(name));
    snapshots.replaceAll(
        held -> new Held(held.snapshot, held.state.after(List.of(State.Erase.all(name)))));
  }

  private void copy() {
    Options roomy = Options.builder().clock(promises.clock).build();
    try (Store copy = stage.copy(store, Optional.of(roomy).filter(unused -> dice.oneIn(3)))) {
      Promises.requireAmong(List.of(promises.current()), State.of(copy));
      promises.requireKeyspaces(copy);
    }
  }

  /** Closes the store, with its snapshots, transactions and cursors still open. */
  @Override
  public void close() {
    Store closing = store;
    store = null;
    try {
      if (closing != null) {
        closing.close();
        promises.closed();
      }
    } finally {
      // If these were unreachable earlier, the garbage collector would decide when they are
      // released.
      snapshots.clear();
      transactions.clear();
      walks.clear();
    }
  }
}
