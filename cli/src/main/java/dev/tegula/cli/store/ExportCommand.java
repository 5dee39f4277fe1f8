package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import dev.tegula.Cursor;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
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
      if (file.equals("-")) {
        try (Writer out = StandardOutput.open()) {
          export(store, out);
        }
      } else {
        exportToFile(store, Path.of(file));
      }
    }
  }

  /**
   * Exports to a temporary file and renames it when complete, so that a partial export cannot be
   * mistaken for a whole one.
   */
  private void exportToFile(Store store, Path target) throws IOException {
    if (Files.exists(target, LinkOption.NOFOLLOW_LINKS)) {
      throw CommandException.usage("Cannot create " + target + ": a file is in the way.");
    }
    Path folder = requireNonNull(target.toAbsolutePath().getParent());
    if (!Files.isDirectory(folder)) {
      throw CommandException.usage("Cannot create " + target + ": there is no such folder.");
    }
    try (Workspace workspace = Workspace.open()) {
      Path partial = workspace.newFolder(folder).resolve("export");
      try (Writer out = Files.newBufferedWriter(partial)) {
        export(store, out);
      }
      Files.move(partial, target);
    }
  }

  private void export(Store store, Writer out) {
    AtomicLong count = new AtomicLong();
    ProgressTicker.during(
        err(),
        () -> String.format(Locale.ROOT, "%,d entries", count.get()),
        () -> export(store, out, count));
  }

  private void export(Store store, Writer out, AtomicLong count) {
    try (Cursor cursor = store.scanUnordered()) {
      for (; cursor.next(); count.incrementAndGet()) {
        JsonLines.write(cursor, base64, out);
      }
    } catch (IOException e) {
      throw CommandException.of("Cannot write " + file + ": " + e.getMessage() + ".");
    }
  }
}
