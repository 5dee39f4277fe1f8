package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import dev.tegula.Cursor;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import dev.tegula.Snapshot;
import dev.tegula.cli.common.ClosedPipeException;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.Workspace;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public ExportCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter unused) throws IOException {
    try (Selection selected = keyspace.openToRead(path, options)) {
      if (file.equals("-")) {
        try (Writer out = StandardOutput.open()) {
          export(selected, out);
        } catch (ClosedPipeException e) {
          throw new ClosedPipeException(
              ClosedPipeException.SIGPIPE); // A partial export is a failure.
        }
      } else {
        exportToFile(selected, Path.of(file));
      }
    }
  }

  /**
   * Exports to a temporary file and renames it when complete, so that a partial export cannot be
   * mistaken for a whole one.
   */
  private void exportToFile(Selection selected, Path target) throws IOException {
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
        export(selected, out);
      }
      Files.move(partial, target);
    }
  }

  private void export(Selection selected, Writer out) {
    AtomicLong count = new AtomicLong();
    ProgressTicker.during(
        err(),
        () -> String.format(Locale.ROOT, "%,d entries", count.get()),
        () -> export(selected, out, count));
  }

  private void export(Selection selected, Writer out, AtomicLong count) {
    List<Keyspace> keyspaces = selected.keyspaces();
    try (Snapshot snapshot = selected.store().snapshot()) {
      // Declarations come first, so that import --keyspace sees a second one before it writes.
      for (Keyspace each : keyspaces) {
        if (!each.name().isEmpty()) {
          JsonLines.declare(each, out);
        }
      }
      for (Keyspace each : keyspaces) {
        try (Cursor cursor = snapshot.in(each).scanUnordered()) {
          for (; cursor.next(); count.incrementAndGet()) {
            JsonLines.write(each.name(), cursor, base64, out);
          }
        }
      }
    } catch (IOException e) {
      throw CommandException.of("Cannot write " + file + ": " + e.getMessage() + ".");
    }
  }
}
