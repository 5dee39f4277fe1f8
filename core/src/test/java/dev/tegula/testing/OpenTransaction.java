package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.tegula.ConflictException;
import dev.tegula.Durability;
import dev.tegula.Keyspace;
import dev.tegula.StoreWriter;
import dev.tegula.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * A transaction that stays open among the other calls of a {@link History}. If it commits, it must
 * give the same answers when it is replayed whole at that moment. If it does not, something that it
 * read must have been written or have expired.
 */
final class OpenTransaction implements AutoCloseable {
  private sealed interface Step {}

  private record Wrote(State.Write write, Instant when) implements Step {
    /** A time to live starts at the commit. */
    State.Write at(Instant commit) {
      UnaryOperator<Instant> later =
          expiry -> expiry == null ? null : expiry.plus(Duration.between(when, commit));
      return write instanceof State.Put put
          ? new State.Put(put.keyspace(), put.key(), put.value(), later.apply(put.expiry()))
          : write instanceof State.Merge merge
              ? new State.Merge(
                  merge.keyspace(),
                  merge.key(),
                  merge.operand(),
                  later.apply(merge.expiry()),
                  merge.sums())
              : write;
    }
  }

  /** A read of some keys in a range, whose end may be null. */
  private record Read(String keyspace, String from, String to, Consumer<State.Contents> check)
      implements Step {}

  private final Dice dice;
  private final Promises promises;
  private final Writes writes;
  private final Transaction transaction;
  private final State snapshot;
  private final int earlierWrites;
  private final List<Step> steps = new ArrayList<>();
  private final List<Walk> walks = new ArrayList<>();
  private State seen;

  OpenTransaction(Writes writes) {
    this.writes = writes;

    dice = writes.dice();
    promises = writes.promises();
    transaction = writes.store().begin();
    snapshot = promises.current();
    seen = snapshot;
    earlierWrites = promises.attempts.size();
  }

  /** Reads or writes, at random. */
  void step() {
    Instant now = promises.clock.instant();
    State.Write write = dice.write(now);
    String name = write.keyspace();
    Keyspace keyspace = writes.keyspace(name);
    StoreWriter view = name.isEmpty() ? transaction : transaction.in(keyspace);
    int roll = dice.below(10);
    if (roll < 4) {
      Writes.apply(view, write, now);
      steps.add(new Wrote(write, now));
      seen = seen.after(List.of(write));
    } else if (roll < 7) {
      String key = dice.key();
      String value = State.string(view.get(State.raw(key)));
      Read read =
          new Read(
              name,
              key,
              key + '\0',
              contents ->
                  assertThat(value)
                      .as("a transaction's get of %s", key)
                      .isEqualTo(contents.entries().get(key)));
      read.check.accept(seen.in(name));
      steps.add(read);
    } else {
      if (walks.isEmpty() || roll < 9) {
        Walk walk = new Walk(dice, seen.in(name), keyspace, view);
        walks.add(walk);
        steps.add(new Read(name, walk.from, walk.to, walk::replayOn));
      }
      walks.get(walks.size() - 1).advance(dice);
      if (dice.oneIn(2)) {
        walks.remove(dice.below(walks.size())).close();
      }
    }
  }

  void commit() {
    Instant now = promises.clock.instant();
    List<State.Write> own =
        steps.stream()
            .filter(Wrote.class::isInstance)
            .map(step -> ((Wrote) step).at(now))
            .filter(write -> !write.isEmpty())
            .toList();
    if (own.isEmpty()) {
      transaction.commit();
      return;
    }
    boolean mayConflict =
        steps.stream().anyMatch(step -> step instanceof Read read && mayHaveChanged(read));
    State state = promises.current();
    Durability level = dice.oneOf(List.of(Durability.values()));
    promises.attempt(own);
    try {
      transaction.commit(level);
    } catch (ConflictException e) {
      promises.refused();
      assertThat(mayConflict).as("something that a refused transaction read has changed").isTrue();
      return;
    }
    promises.acknowledge(level);
    for (Step step : steps) {
      if (step instanceof Read read) {
        read.check.accept(state.in(read.keyspace));
      } else if (step instanceof Wrote wrote) {
        state = state.after(List.of(wrote.at(now)));
      }
    }
  }

  private boolean mayHaveChanged(Read read) {
    Instant now = promises.clock.instant();
    Stream<State.Write> expired =
        Maps.filterValues(snapshot.in(read.keyspace).expiries(), expiry -> !expiry.isAfter(now))
            .keySet()
            .stream()
            .map(key -> new State.Put(read.keyspace, key, null, null));
    return Stream.concat(expired, promises.attempts.stream().skip(earlierWrites))
        .anyMatch(
            write -> write.keyspace().equals(read.keyspace) && write.touches(read.from, read.to));
  }

  @Override
  public void close() {
    transaction.close();
  }
}
