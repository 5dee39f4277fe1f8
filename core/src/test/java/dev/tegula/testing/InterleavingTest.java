package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tegula.internal.io.FileNames;
import dev.tegula.testing.SimulatedDisk.Operation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Checks that a {@link Simulation} really does run other work in the middle of a job. */
@ExtendWith(NoLeaks.class)
class InterleavingTest {
  private static final List<String> OVERLAPS =
      List.of(
          "write during flush",
          "get during flush",
          "scan during flush",
          "compaction commit during flush",
          "write during compaction",
          "get during compaction",
          "scan during compaction",
          "flush commit during compaction",
          "compaction commit during compaction");

  /** Tells from the disk alone what happened between the creation of a table and its sync. */
  private static final class Overlaps implements SimulatedDisk.Observer {
    final Set<String> seen = new TreeSet<>();

    /** The kind of job that is writing each table. */
    private final Map<String, String> writers = new HashMap<>();

    @Override
    public void before(Operation operation, String name) {
      boolean table = name.endsWith(".table");
      if (table && operation == Operation.CREATE) {
        job().ifPresent(job -> writers.put(name, job));
      } else if (table && (operation == Operation.SYNC || operation == Operation.DELETE)) {
        writers.remove(name);
      } else if (!writers.isEmpty()) {
        event(operation, name)
            .ifPresent(
                event -> writers.values().forEach(job -> seen.add(event + " during " + job)));
      }
    }

    private static Optional<String> event(Operation operation, String name) {
      if (operation == Operation.SYNC && name.startsWith(FileNames.MANIFEST)) {
        return job().map(job -> job + " commit");
      } else if (operation == Operation.APPEND && name.endsWith(".log")) {
        return caller(Map.of("Writes.single", "write", "Writes.batch", "write"));
      } else if (operation == Operation.READ) {
        return caller(Map.of("History.get", "get", "History.walk", "scan"));
      }
      return Optional.empty();
    }

    private static Optional<String> job() {
      return caller(Map.of(".FlushJob.", "flush", ".CompactionRunner.", "compaction"));
    }

    /** Returns the label of the first pattern that is part of a method's name on this stack. */
    private static Optional<String> caller(Map<String, String> labels) {
      String stack =
          StackWalker.getInstance()
              .walk(
                  frames ->
                      frames
                          .map(frame -> frame.getClassName() + "." + frame.getMethodName())
                          .collect(Collectors.joining(" ")));
      return labels.keySet().stream().sorted().filter(stack::contains).findFirst().map(labels::get);
    }
  }

  @Test
  void writesReadsAndCommitsHappenInTheMiddleOfFlushesAndCompactions() {
    Seeds.once(
        seed -> {
          // Positional reads reach the disk, where they can be seen.
          Map<String, String> options = Map.of("read.mode", "positional");
          Overlaps overlaps = new Overlaps();
          for (int round = 0; round < 100 && !overlaps.seen.containsAll(OVERLAPS); round++) {
            Simulation simulation = new Simulation(seed + round, options, Medium.DIRECTORY);
            simulation.disk.observe(overlaps);
            simulation.run(300);
            assertThat(overlaps.writers).as("tables left unfinished by close").isEmpty();
          }
          assertThat(overlaps.seen).containsAll(OVERLAPS);
        });
  }

  @Test
  void closingFinishesSuspendedTasksAndDropsTheRest() {
    Seeds.once(
        seed -> {
          List<String> events = new ArrayList<>();
          SeededScheduler scheduler = SeededScheduler.interleaving(seed, () -> {});
          scheduler.execute(
              () -> {
                events.add("began");
                IntStream.range(0, 500).forEach(i -> scheduler.maybeYield());
                scheduler.execute(() -> events.add("submitted while closing"));
                events.add("ended");
              });
          scheduler.runOne();
          assertThat(events).containsExactly("began");
          scheduler.execute(() -> events.add("queued"));
          scheduler.executeLater(() -> events.add("delayed"), Duration.ofMillis(1));

          scheduler.close();
          scheduler.runFor(Duration.ofSeconds(1));

          assertThat(events).containsExactly("began", "ended");
        });
  }

  @Test
  void whatATaskThrowsReachesTheTest() {
    SeededScheduler scheduler = SeededScheduler.interleaving(1, () -> {});
    AssertionError failure = new AssertionError("from the task");
    scheduler.execute(
        () -> {
          throw failure;
        });

    assertThatThrownBy(scheduler::runOne).isSameAs(failure);
  }
}
