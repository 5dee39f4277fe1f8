package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import dev.tegula.Durability;
import dev.tegula.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What a store holds now, and each state that it would be allowed to hold after a crash. */
final class Promises {
  final ManualClock clock = new ManualClock();

  /** After each batch since the last that was promised to survive power loss. */
  private final List<State> states = new ArrayList<>();

  /** States that batches would have led to, had their calls returned. */
  private final List<State> unacknowledged = new ArrayList<>();

  /** The index of the last state that was promised to survive the death of the process. */
  private int logged;

  /** Whether the store still rests on a log that it found on opening, and cannot sync. */
  private boolean inherited;

  /** The named keyspaces that must exist after any crash, and those that may. */
  private final Set<String> keyspaces = new TreeSet<>();

  private final Set<String> inDoubt = new TreeSet<>();

  /** Every write that has been attempted, in order. */
  final List<State.Write> attempts = new ArrayList<>();

  Promises(State start) {
    states.add(start);
  }

  State current() {
    return states.get(states.size() - 1);
  }

  /** Moves the clock on, for every state alike. */
  void pass(Duration time) {
    clock.advance(time);
    states.replaceAll(state -> state.at(clock.instant()));
    unacknowledged.replaceAll(state -> state.at(clock.instant()));
  }

  /** Notes a batch that is about to be written. */
  void attempt(List<? extends State.Write> writes) {
    attempts.addAll(writes);
    unacknowledged.add(current().after(writes));
  }

  /** Notes that the batch last attempted was refused, and has left no trace. */
  void refused() {
    unacknowledged.remove(unacknowledged.size() - 1);
  }

  State attempted() {
    return unacknowledged.get(unacknowledged.size() - 1);
  }

  /** Notes that the batch last attempted has been written. */
  void acknowledge(Durability durability) {
    states.add(attempted());
    unacknowledged.clear();
    inherited = false;
    if (durability != Durability.BUFFERED) {
      logged = states.size() - 1;
    }
    if (durability == Durability.SYNC) {
      synced();
    }
  }

  /**
   * Runs a call that creates or drops a keyspace. If it fails, a crash may or may not keep its
   * effect.
   */
  void changeKeyspace(String name, boolean creates, Runnable call) {
    keyspaces.remove(name);
    inDoubt.add(name);
    call.run();
    inDoubt.remove(name);
    if (creates) {
      keyspaces.add(name);
    }
  }

  void requireKeyspaces(Store store) {
    assertThat(Sets.difference(store.keyspaces(), inDoubt))
        .as("the keyspaces")
        .isEqualTo(keyspaces);
  }

  void synced() {
    states.subList(0, states.size() - 1).clear();
    logged = 0;
    inherited = false;
  }

  void closed() {
    if (!inherited) {
      synced();
    }
  }

  /** Notes what the store was found to hold when it was opened, with no power cut since. */
  void opened(State found) {
    requireAmong(afterKill(), found);
    int index = states.lastIndexOf(found);
    if (index < logged) {
      states.add(found);
    } else {
      states.subList(index + 1, states.size()).clear();
    }
    unacknowledged.clear();
    logged = states.size() - 1;
    inherited = logged > 0;
  }

  /** Notes what the store holds after a call failed: the batch attempted, if any, or not. */
  void failed(State found) {
    if (!unacknowledged.isEmpty() && found.equals(attempted()) && !found.equals(current())) {
      acknowledge(Durability.BUFFERED);
    }
    requireAmong(List.of(current()), found);
  }

  static void requireAmong(List<State> allowed, State found) {
    if (!allowed.contains(found)) {
      throw new AssertionError(
          "The store holds none of the "
              + allowed.size()
              + " states that it may. Against the oldest it has "
              + allowed.get(0).against(found)
              + ".");
    }
  }

  List<State> afterPowerCut() {
    return Stream.concat(states.stream(), unacknowledged.stream()).toList();
  }

  List<State> afterKill() {
    return afterPowerCut().subList(logged, states.size() + unacknowledged.size());
  }
}
