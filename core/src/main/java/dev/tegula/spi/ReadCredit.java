package dev.tegula.spi;

import com.google.common.math.LongMath;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Decides when reads have made a run worth compacting. Each run earns <em>credit</em> for the time
 * that reads waste on it, expressed as the bytes that compaction could process in that time. A run
 * is <em>due</em> once its credit reaches the cost of compacting it, so at most half of the total
 * time is lost to a wrong choice. An instance serves one store, and one thread at a time.
 */
public final class ReadCredit {
  /** Past this many, the run that has gone longest without credit is forgotten. */
  private static final int MAX_RUNS = 4096;

  private final Map<Run, Long> credits = new LinkedHashMap<>(16, 0.75f, /* accessOrder= */ true);
  private final Set<Run> due = new LinkedHashSet<>();

  /** Creates an instance in which no run has credit. */
  public ReadCredit() {}

  /** Adds to a run's credit, and makes the run due if the total has reached {@code price}. */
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

  /** Resets a run's credit to zero, so that it is no longer due. */
  public void spend(Run run) {
    credits.remove(run);
    due.remove(run);
  }
}
