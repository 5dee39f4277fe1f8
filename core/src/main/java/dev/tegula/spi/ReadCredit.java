package dev.tegula.spi;

import com.google.common.math.LongMath;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Adds up the time that reads waste on each run, in bytes of compaction that would take as long. A
 * run is due once that has reached the price of compacting it, so at most half of all the time goes
 * to the wrong choice. An instance serves one store, and one thread at a time.
 */
public final class ReadCredit {
  /** Past this many, the run that has gone longest without credit is forgotten. */
  private static final int MAX_RUNS = 4096;

  private final Map<Run, Long> credits = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private final Set<Run> due = new LinkedHashSet<>();

  /** Creates an instance in which no run has credit. */
  public ReadCredit() {}

  /** Adds to a run's credit, and makes it due if that has reached a price. */
  public void add(Run run, long bytes, long price) {
    if (credits.merge(run, bytes, LongMath::saturatedAdd) >= price) {
      due.add(run);
    }
    if (credits.size() > MAX_RUNS) {
      spend(credits.keySet().iterator().next());
    }
  }

  /** Returns the runs of a tree that are due, in the order in which they became so. */
  public List<Run> due(Tree tree) {
    due.removeIf(run -> tree.levelOf(run).isEmpty());
    return List.copyOf(due);
  }

  /** Takes all of a run's credit. */
  public void spend(Run run) {
    credits.remove(run);
    due.remove(run);
  }
}
