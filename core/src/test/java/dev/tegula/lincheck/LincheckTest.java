package dev.tegula.lincheck;

import static dev.tegula.lincheck.Scenario.require;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.memtable.MemtableScenarios;
import dev.tegula.internal.read.ReadStatesScenarios;
import dev.tegula.internal.write.SequencerScenarios;
import dev.tegula.testing.Jvm;
import dev.tegula.testing.Seeds;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Model-checks the lock-free classes. They share one JVM, since Lincheck takes seconds to start.
 */
@Tag("platform")
class LincheckTest {
  private static final int INTERLEAVINGS = 100;

  /** A deliberate race, which shows that the checker switches threads and reports failures. */
  private static final class LostUpdate implements Scenario {
    private int count;

    @Override
    public List<Runnable> threads() {
      return List.of(() -> count++, () -> count++);
    }

    @Override
    public void finish() {
      require(count == 2, "An increment was lost, as this scenario intends.");
    }
  }

  @Test
  void onlyTheDeliberateRaceIsFound() throws IOException, InterruptedException {
    List<Class<? extends Scenario>> scenarios = new ArrayList<>(SequencerScenarios.ALL);
    scenarios.addAll(ReadStatesScenarios.ALL);
    scenarios.addAll(MemtableScenarios.ALL);
    List<String> expected = new ArrayList<>();
    scenarios.forEach(scenario -> expected.add(scenario.getSimpleName() + " passed"));
    scenarios.add(LostUpdate.class);
    expected.add("LostUpdate failed");

    Jvm.Outcome outcome =
        ModelChecker.run((int) Math.ceil(INTERLEAVINGS * Seeds.EFFORT), scenarios);

    assertThat(outcome.out().lines()).as(outcome::err).containsExactlyElementsOf(expected);
  }
}
