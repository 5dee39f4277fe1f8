package dev.tegula.cli.store;

import dev.tegula.Cursor;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.Failure;
import dev.tegula.cli.common.Ticker;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tegula export}. */
@Command(name = "export", description = "Writes every entry as JSON Lines.")
public final class ExportCommand extends StoreCommand {
  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "A new file. Default: standard output.")
  private String file = "-";

  @Option(names = "--base64", description = "Use base64 even for text.")
  private boolean base64;

  /** Creates the command, for picocli to fill in. */
  public ExportCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter unused) throws IOException {
    try (Store store = openToRead(path, options)) {
      Writer out = file.equals("-") ? Output.open() : create(Path.of(file));
      AtomicLong count = new AtomicLong();
      try (out) {
        Ticker.during(
            err(),
            () -> String.format(Locale.ROOT, "%,d entries", count.get()),
            () -> export(store, out, count));
      } catch (RuntimeException | IOException e) {
        if (!file.equals("-")) {
          Files.delete(Path.of(file)); // Part of an export could pass for all of it.
        }
        throw e;
      }
    }
  }

  private static Writer create(Path file) {
    try {
      return Files.newBufferedWriter(file, StandardOpenOption.CREATE_NEW);
    } catch (IOException e) {
      throw Failure.usage("create " + file, e);
    }
  }

  private void export(Store store, Writer out, AtomicLong count) {
    try (Cursor cursor = store.scanUnordered()) {
      for (; cursor.next(); count.incrementAndGet()) {
        JsonLines.write(cursor, base64, out);
      }
    } catch (IOException e) {
      throw Failure.of("Cannot write " + file + ": " + e.getMessage() + ".");
    }
  }
}
