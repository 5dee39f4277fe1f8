package dev.tegula.testing;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a class of the tests in a JVM of its own. */
public record Jvm(Path home, int feature, List<String> flags) {
  /** How a JVM ended, and all that it printed. */
  public record Outcome(int status, String out, String err) {}

  public static Jvm current(String... flags) {
    return new Jvm(
        Path.of(System.getProperty("java.home")), Runtime.version().feature(), List.of(flags));
  }

  /** Returns a JVM for work that ends before the optimizing compiler has paid for itself. */
  public static Jvm brief(String... flags) {
    return current(flags).with("-XX:TieredStopAtLevel=1");
  }

  /** Returns this JDK, those of version 17 or later beside it, and the one in JDK25_HOME. */
  public static List<Jvm> installed() throws IOException {
    Map<Path, Integer> homes = new TreeMap<>();
    List<Path> candidates = new ArrayList<>(Folders.files(current().home.getParent(), ""));
    Optional.ofNullable(System.getenv("JDK25_HOME")).map(Path::of).ifPresent(candidates::add);
    for (Path home : candidates) {
      Path release = home.resolve("release");
      if (Files.exists(release) && Files.isExecutable(home.resolve("bin/java"))) {
        Matcher version =
            Pattern.compile("JAVA_VERSION=\"(\\d+)").matcher(Files.readString(release));
        if (version.find() && Integer.parseInt(version.group(1)) >= 17) {
          homes.put(home.toRealPath(), Integer.parseInt(version.group(1)));
        }
      }
    }
    homes.put(current().home.toRealPath(), current().feature);
    return homes.entrySet().stream()
        .map(each -> new Jvm(each.getKey(), each.getValue(), List.of()))
        .toList();
  }

  /** Returns part of the tests' class path. Children leave out SLF4J, which talks when unbound. */
  public static String classPath(Predicate<String> wanted) {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(wanted)
        .collect(Collectors.joining(File.pathSeparator));
  }

  public Jvm with(String... more) {
    return new Jvm(home, feature, Stream.concat(flags.stream(), Stream.of(more)).toList());
  }

  public List<String> command(Class<?> main, Object... arguments) {
    List<String> command = new ArrayList<>(List.of(home.resolve("bin/java").toString()));
    command.addAll(flags);
    command.addAll(List.of("-cp", classPath(entry -> !entry.contains("slf4j")), main.getName()));
    Arrays.stream(arguments).map(String::valueOf).forEach(command::add);
    return command;
  }

  public Outcome run(Class<?> main, Object... arguments) throws IOException, InterruptedException {
    return run(command(main, arguments));
  }

  public static Outcome run(List<String> command) throws IOException, InterruptedException {
    Path err = Files.createTempFile("jvm", ".err");
    Path out = Files.createTempFile("jvm", ".out");
    Process process =
        new ProcessBuilder(command)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile())
            .start();
    try {
      return new Outcome(process.waitFor(), Files.readString(out), Files.readString(err));
    } finally {
      process.destroyForcibly();
      Files.delete(out);
      Files.delete(err);
    }
  }
}
