package dev.tegula.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import java.io.PrintWriter;
import java.nio.file.Path;
import picocli.CommandLine.Command;

/** {@code tegula get}. */
@Command(
    name = "get",
    description = "Prints the value of a key and a newline, or fails if it has none.")
public final class GetCommand extends KeyCommand {
  /** Creates the command, for picocli to fill in. */
  public GetCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    byte[] key = key();
    byte[] value;
    try (Selection selected = keyspace.openToRead(path, options)) {
      value = selected.keyspace().get(key);
    }
    if (value == null) {
      throw CommandException.absence();
    }
    // Write bytes and not characters, since a value need not be text in any encoding.
    System.out.writeBytes(
        format.hex || format.escaped || Printable.isTerminal()
            ? format.show(value).getBytes(UTF_8)
            : value);
    System.out.println();
    StandardOutput.check();
  }
}
