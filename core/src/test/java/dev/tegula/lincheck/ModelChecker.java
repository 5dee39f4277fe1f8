package dev.tegula.lincheck;

import static org.jetbrains.lincheck.datastructures.ManagedStrategyGuaranteeKt.forClasses;

import dev.tegula.testing.Jvm;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jetbrains.kotlinx.lincheck.Actor;
import org.jetbrains.kotlinx.lincheck.execution.ExecutionScenario;
import org.jetbrains.lincheck.LincheckAssertionError;
import org.jetbrains.lincheck.datastructures.ManagedStrategyGuarantee;
import org.jetbrains.lincheck.datastructures.ModelCheckingOptions;
import org.jetbrains.lincheck.datastructures.Validate;
import org.jetbrains.lincheck.datastructures.verifier.EpsilonVerifier;

/**
 * Runs {@link Scenario}s under Lincheck's model checker, which switches threads at accesses to
 * shared memory and tries the interleavings with the fewest switches first. The search is the same
 * on every run. It assumes sequential consistency, so it cannot find a missing memory barrier.
 *
 * <p>Lincheck instruments the classes of the JVM that it runs in, so it gets a JVM of its own.
 */
public final class ModelChecker {
  /**
   * Code inside which threads never switch, even in its callbacks. In the scenarios it touches only
   * immutable or unshared data, and tracing it would take most of the time.
   */
  private static final List<String> UNTRACED =
      List.of(
          "io.netty.",
          "java.util.stream.",
          "java.nio.",
          "dev.tegula.internal.key.",
          "dev.tegula.internal.memtable.KeyNodes",
          "dev.tegula.internal.util.Bytes",
          "dev.tegula.testing.");

  private static Constructor<? extends Scenario> current;
  private static int executions;

  private ModelChecker() {}

  /**
   * Tries up to so many interleavings of each scenario. The JVM prints a line such as "Close
   * passed" or "Close failed" for each, and writes Lincheck's trace of a failure to standard error.
   */
  static Jvm.Outcome run(int interleavings, List<Class<? extends Scenario>> scenarios)
      throws IOException, InterruptedException {
    Object[] arguments =
        Stream.concat(Stream.of(interleavings), scenarios.stream().map(Class::getName)).toArray();
    // With one processor Lincheck's threads do not spin, and the number of pin stripes is the same
    // on every machine.
    return Jvm.brief("-XX:+UseSerialGC", "-XX:ActiveProcessorCount=1")
        .run(ModelChecker.class, arguments);
  }

  public static void main(String[] arguments) throws ReflectiveOperationException {
    for (int i = 1; i < arguments.length; i++) {
      Class<?> type = Class.forName(arguments[i]);
      try {
        explore(type, Integer.parseInt(arguments[0]));
        System.out.println(type.getSimpleName() + " passed");
      } catch (LincheckAssertionError e) {
        System.out.println(type.getSimpleName() + " failed");
        System.err.printf(
            "%s, after %d executions:%s%n", type.getName(), executions, e.getMessage());
      }
    }
    System.exit(0); // A scenario that hangs leaves threads behind.
  }

  private static void explore(Class<?> type, int interleavings)
      throws ReflectiveOperationException {
    current = type.asSubclass(Scenario.class).getDeclaredConstructor();
    current.setAccessible(true);
    Method run = Execution.class.getMethod("run", int.class);
    List<List<Actor>> threads =
        IntStream.range(0, current.newInstance().threads().size())
            .mapToObj(thread -> List.of(new Actor(run, List.of(thread))))
            .toList();
    executions = 0;
    new ModelCheckingOptions()
        .iterations(0)
        .addCustomScenario(new ExecutionScenario(List.of(), threads, List.of(), null))
        .invocationsPerIteration(interleavings)
        // The default of 10 takes a loop over the keys for a spin, and forces a switch in it.
        .loopIterationsBeforeThreadSwitch(24)
        .minimizeFailedScenario(false)
        .verifier(EpsilonVerifier.class)
        .addGuarantee(
            forClasses(name -> UNTRACED.stream().anyMatch(name::startsWith)).allMethods().ignore())
        // Lincheck refuses a VarHandle that views bytes, so each method that uses one is one step.
        .addGuarantee(atomic("memtable.Arena", "follow", "prepare", "publish"))
        .addGuarantee(atomic("memtable.HashIndex", "insert", "find"))
        .check(Execution.class);
  }

  private static ManagedStrategyGuarantee atomic(String className, String... methods) {
    return forClasses("dev.tegula.internal." + className).methods(methods).treatAsAtomic();
  }

  private static Scenario newScenario() throws ReflectiveOperationException {
    executions++;
    return current.newInstance();
  }

  /** One interleaving of the current scenario, in the form that Lincheck runs. */
  public static final class Execution {
    private final Scenario scenario;
    private final List<Runnable> threads;
    private final Throwable[] failures;

    public Execution() throws ReflectiveOperationException {
      scenario = newScenario();
      threads = scenario.threads();
      failures = new Throwable[threads.size()];
    }

    /** Keeps a failure for later, since Lincheck takes an exception here for a result. */
    public void run(int thread) {
      try {
        threads.get(thread).run();
      } catch (RuntimeException | AssertionError e) {
        failures[thread] = e;
      }
    }

    /** Lincheck finds this by its annotation, and ignores one that is given with the scenario. */
    @Validate
    public void finish() {
      for (Throwable failure : failures) {
        if (failure != null) {
          throw new AssertionError("A thread failed: " + failure, failure);
        }
      }
      scenario.finish();
    }
  }
}
