package dev.tegula.testing;

import dev.tegula.Durability;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What a store holds now, and each state that it would be allowed to hold after a crash. */
final class Promises {
  /** After each batch since the last that was promised to survive power loss. */
  private final List<State> states = new ArrayList<>();

  /** States that batches would have led to, had their calls returned. */
  private final List<State> unacknowledged = new ArrayList<>();

  /** The index of the last state that was promised to survive the death of the process. */
  private int logged;

  Promises(State start) {
    states.add(start);
  }

  State current() {
    return states.get(states.size() - 1);
  }

  /** Notes a batch that is about to be written. */
  void attempt(List<State.Write> writes) {
    unacknowledged.add(current().after(writes));
  }

  State attempted() {
    return unacknowledged.get(unacknowledged.size() - 1);
  }

  /** Notes that the batch last attempted has been written. */
  void acknowledge(Durability durability) {
    states.add(attempted());
    unacknowledged.clear();
    if (durability != Durability.BUFFERED) {
      logged = states.size() - 1;
    }
    if (durability == Durability.SYNC) {
      synced();
    }
  }

  void synced() {
    states.subList(0, states.size() - 1).clear();
    logged = 0;
  }

  List<State> afterPowerCut() {
    return Stream.concat(states.stream(), unacknowledged.stream()).toList();
  }

  List<State> afterKill() {
    return afterPowerCut().subList(logged, states.size() + unacknowledged.size());
  }
}
