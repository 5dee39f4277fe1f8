package dev.tegula.cli.common;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command-line flags that configure the child JVMs in which measurements run. */
public final class ChildJvm {
  @Mixin private ClassPath classPath = new ClassPath();

  @Option(
      names = "-J",
      paramLabel = "OPTION",
      description = "An option for the measuring JVM, as in -J-Xmx1g.")
  private List<String> jvmOptions = new ArrayList<>();

  /** Creates the flags, for picocli to fill in. */
  public ChildJvm() {}

  /**
   * Returns the command that runs a main class, with standard error merged into standard output.
   */
  public ProcessBuilder command(Path scratch, List<String> mainAndArguments) {

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Djava.io.tmpdir=" + scratch); // Peers unpack native libraries there.
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", classPath.withOwn()));
    command.addAll(mainAndArguments);
    return new ProcessBuilder(command).redirectErrorStream(true);
  }
}
