package dev.tegula.cli.ycsb.measure;

import dev.tegula.cli.common.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.ExitCode;
import site.ycsb.Client;
import site.ycsb.DB;

/**
 * The main class of a phase's JVM. It runs the YCSB client, and turns any uncaught exception into a
 * nonzero exit code.
 */
public final class PhaseMain {
  /** The YCSB properties that measuring sets or relies on, which a user therefore may not set. */
  public static final Set<String> RESERVED =
      Set.of("dotransactions", "exporter", "exportfile", "measurementtype", "measurement.interval");

  private static final String BINDING = "tegula.probe.binding";

  private PhaseMain() {}

  /**
   * Returns the arguments of a {@code java} command that runs one phase.
   *
   * @param binding the class to measure
   * @param properties the file of YCSB properties to read
   * @param measurement the file to write the {@link PhaseMeasurement} to
   */
  public static List<String> arguments(
      String binding, boolean load, Path properties, Path measurement) {
    return List.of(
        "-D" + BINDING + "=" + binding,
        PhaseMain.class.getName(),
        load ? "-load" : "-t",
        "-s",
        "-P",
        properties.toString(),
        "-db",
        TimedClient.class.getName(),
        "-p",
        "exporter=" + StatusCountExporter.class.getName(),
        "-p",
        "exportfile=" + measurement);
  }

  /** Runs the YCSB client with {@code args}. */
  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          throw abort(failure);
        });
    Workspace.haltWithParent();
    Client.main(args);
  }

  static DB newBinding() {
    String name = System.getProperty(BINDING);
    try {
      return Class.forName(name).asSubclass(DB.class).getConstructor().newInstance();
    } catch (ClassNotFoundException e) {
      System.err.println("There is no class " + name + ". Check --binding and --classpath.");
      throw halt(ExitCode.USAGE);
    } catch (ClassCastException | NoSuchMethodException e) {
      System.err.println(
          name + " is not a binding: a site.ycsb.DB with a public no-argument constructor.");
      throw halt(ExitCode.USAGE);
    } catch (ReflectiveOperationException e) {
      throw abort(e);
    }
  }

  /**
   * Prints the failure and halts this JVM. It never returns, but has a result so that callers can
   * write {@code throw abort(e)}.
   */
  static AssertionError abort(Throwable failure) {
    try {
      failure.printStackTrace();
    } finally {
      Runtime.getRuntime().halt(ExitCode.SOFTWARE); // Even if printing ran out of memory.
    }
    return new AssertionError(failure);
  }

  private static AssertionError halt(int exitCode) {
    Runtime.getRuntime().halt(exitCode);
    return new AssertionError();
  }
}
