package dev.tegula.testing;

import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;

/**
 * The seeds of a randomized test, which differ from run to run and are printed. {@code
 * -Dtegula.seed=N} replays one, and {@code -Dtegula.effort=X} scales how many are tried.
 */
public final class Seeds {
  /** One round of a test. It returns how much work it did, in the test's own unit. */
  public interface Round {
    long run(long seed) throws Exception;
  }

  /** The factor by which budgets are scaled. */
  public static final double EFFORT = Double.parseDouble(System.getProperty("tegula.effort", "1"));

  private Seeds() {}

  /** Runs a test with one seed, or a few under a higher effort. */
  public static void once(LongConsumer test) {
    spend(
        1,
        "rounds",
        seed -> {
          test.accept(seed);
          return 1;
        });
  }

  /** Runs rounds until they have done this much work between them. */
  public static void spend(long budget, String unit, Round round) {
    Long fixed =
        Optional.ofNullable(System.getProperty("tegula.seed")).map(Long::valueOf).orElse(null);
    long first = fixed != null ? fixed : ThreadLocalRandom.current().nextLong(1L << 40);
    System.out.printf("%s, from seed %d%n", unit, first); // Now, in case a round never ends.
    long seed = first;
    long done = 0;
    do {
      Watchdog.roundBegins(seed);
      try {
        done += round.run(seed);
      } catch (Exception | AssertionError e) {
        throw new AssertionError("Replay with -Dtegula.seed=" + seed + ": " + e, e);
      }
      seed++;
    } while (fixed == null && done < budget * EFFORT);
    System.out.printf("%,d %s, with seeds %d to %d%n", done, unit, first, seed - 1);
  }
}
