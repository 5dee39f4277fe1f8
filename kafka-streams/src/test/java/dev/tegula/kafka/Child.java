package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** A JVM with the tests' class path. It ends when it is closed, or when its parent does. */
final class Child implements AutoCloseable {
  private final Process process;
  private final Queue<String> lines = new ConcurrentLinkedQueue<>();

  Child(String main, Object... arguments) throws IOException {
    this(List.of("-Xmx512m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"), main, arguments);
  }

  /** Starts one with the JVM's defaults, for a benchmark. */
  static Child optimized(String main, Object... arguments) throws IOException {
    return new Child(List.of(), main, arguments);
  }

  private Child(List<String> flags, String main, Object[] arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(flags);
    command.addAll(List.of("-cp", System.getProperty("java.class.path")));
    command.addAll(List.of(Child.class.getName(), main));
    Stream.of(arguments).map(String::valueOf).forEach(command::add);
    process = new ProcessBuilder(command).redirectErrorStream(true).start();
    Thread reader = new Thread(() -> process.inputReader().lines().forEach(lines::add));
    reader.setDaemon(true);
    reader.setUncaughtExceptionHandler((thread, closed) -> {});
    reader.start();
  }

  public static void main(String[] arguments) throws ReflectiveOperationException {
    var unused =
        ProcessHandle.current()
            .parent()
            .orElseThrow()
            .onExit()
            .thenRun(() -> Runtime.getRuntime().halt(1));
    Class.forName(arguments[0])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(arguments, 1, arguments.length));
  }

  /** Returns how many lines so far start with a word. It fails if the process has ended. */
  long count(String word) {
    assertThat(process.isAlive()).as(this::toString).isTrue();
    return lines.stream().filter(line -> line.startsWith(word)).count();
  }

  void awaitSuccess() throws InterruptedException {
    assertThat(process.waitFor()).as(this::toString).isZero();
  }

  /** Kills the process, with no chance to clean up. */
  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public String toString() {
    return String.join("\n", lines);
  }
}
