package dev.tegula.cli.common;

import com.google.common.base.Splitter;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The command-line flags that configure the child JVMs in which measurements run. */
public final class ChildJvm {
  @Option(
      names = "--classpath",
      paramLabel = "PATH",
      description = "Where a peer or another binding is.")
  private String classPath = "";

  @Option(
      names = "-J",
      paramLabel = "OPTION",
      description = "An option for the measuring JVM, as in -J-Xmx1g.")
  private List<String> jvmOptions = new ArrayList<>();

  /** Creates the flags, for picocli to fill in. */
  public ChildJvm() {}

  private List<String> entries() {
    return Splitter.on(File.pathSeparator).omitEmptyStrings().splitToList(classPath);
  }

  /** Throws a usage error if an entry of {@code --classpath} does not exist. */
  public void check() {
    for (String entry : entries()) {
      if (!entry.endsWith("*") && !new File(entry).exists()) {
        throw CommandException.usage("--classpath names " + entry + ", which does not exist.");
      }
    }
  }

  /**
   * Returns the command that runs a main class, with standard error merged into standard output.
   */
  public ProcessBuilder command(Path scratch, List<String> mainAndArguments) {
    List<String> entries = new ArrayList<>(List.of(System.getProperty("java.class.path")));
    entries.addAll(entries());
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.add("-Djava.io.tmpdir=" + scratch); // Peers unpack native libraries there.
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", String.join(File.pathSeparator, entries)));
    command.addAll(mainAndArguments);
    return new ProcessBuilder(command).redirectErrorStream(true);
  }
}
