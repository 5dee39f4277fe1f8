package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.Durability;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.WriteBatch;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.PropertiesFile;
import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code tegula import}. */
@Command(
    name = "import",
    description = "Puts the entries of JSON Lines in a store, which is made if need be.")
public final class ImportCommand extends StoreCommand {
  private static final int BATCH_CHARACTERS = 32 << 10;

  /**
   * The decoder's replacement for malformed input. It is a lone surrogate, which valid input never
   * decodes to.
   */
  private static final String NOT_TEXT = "\uD800";

  @Parameters(
      index = "1",
      arity = "0..1",
      paramLabel = "FILE",
      description = "What export wrote. Default: standard input.")
  private String file = "-";

  private final AtomicLong imported = new AtomicLong();
  private @Nullable Store store;

  /** Creates the command, for picocli to fill in. */
  public ImportCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    // Open the store only at the first batch, so that a wrong FILE does not create an empty store.
    Consumer<WriteBatch> writer =
        batch -> {
          store = store == null ? Store.open(path, options) : store;
          store.write(batch, Durability.BUFFERED);
          imported.addAndGet(batch.size());
          batch.clear();
        };
    try {
      ProgressTicker.during(
          err(),
          () -> String.format(Locale.ROOT, "%,d entries", imported.get()),
          () -> read(writer));
    } finally {
      if (store != null) {
        store.close();
      }
    }
    out.printf(
        Locale.ROOT,
        "Imported %,d %s.%n",
        imported.get(),
        imported.get() == 1 ? "entry" : "entries");
  }

  private void read(Consumer<WriteBatch> writer) {
    WriteBatch batch = new WriteBatch();
    long number = 1;
    long pending = 0;
    try (BufferedReader lines =
        lines(file.equals("-") ? System.in : Files.newInputStream(Path.of(file)))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        add(PropertiesFile.PADDING.trimFrom(line), number, batch, writer);
        pending += line.length();
        if (pending >= BATCH_CHARACTERS) {
          writer.accept(batch);
          pending = 0;
        }
      }
      writer.accept(batch);
    } catch (IOException e) {
      throw CommandException.usage("read " + file, e);
    }
  }

  private void add(String line, long number, WriteBatch batch, Consumer<WriteBatch> writer) {
    try {
      checkArgument(
          line.codePoints().noneMatch(point -> point == NOT_TEXT.charAt(0)),
          "It is not valid text. Save the file as UTF-8.");
      if (!line.isEmpty()) {
        JsonLines.read(line, batch);
      }
    } catch (IllegalArgumentException e) {
      if (!batch.isEmpty()) {
        writer.accept(batch);
      }
      throw CommandException.usage(
          String.format(
              Locale.ROOT,
              "%s, line %d: %s Entries imported before it: %,d.",
              file.equals("-") ? "Standard input" : file,
              number,
              e.getMessage(),
              imported.get()));
    }
  }

  private static BufferedReader lines(InputStream source) throws IOException {
    InputStream in = new BufferedInputStream(source);
    in.mark(2);
    Charset charset = PropertiesFile.isUtf16(in.readNBytes(2)) ? UTF_16 : UTF_8;
    in.reset();
    return new BufferedReader(
        new InputStreamReader(
            in,
            charset
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .replaceWith(NOT_TEXT)));
  }
}
