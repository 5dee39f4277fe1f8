package dev.tegula.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.stream.Stream;

/** How one command ended, run in this JVM. */
record Run(int exitCode, String out, String err) {
  /** Flags for the JVMs that a command starts, which here end before C2 has paid for itself. */
  static final List<String> BRIEF_JVMS = List.of("-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC");

  static Run of(Object... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    StringWriter err = new StringWriter();
    PrintStream real = System.out;
    System.setOut(new PrintStream(out, true, UTF_8));
    try {
      int exitCode =
          Tegula.commandLine()
              .setErr(new PrintWriter(err))
              .execute(Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
      return new Run(
          exitCode, out.toString(UTF_8).replace(System.lineSeparator(), "\n"), err.toString());
    } finally {
      System.setOut(real);
    }
  }

  /** Returns the output of a command that must have succeeded. */
  String output() {
    assertThat(exitCode).as(err).isZero();
    return out;
  }
}
