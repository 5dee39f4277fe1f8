package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.PropertiesFile;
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
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code tegula import}. */
@Command(
    name = "import",
    description = "Reads entries from JSON Lines into a store, creating the store if necessary.")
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
      description = "A file in the format that export writes. Default: standard input.")
  private String file = "-";

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public ImportCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    long imported;
    try (Importer importer = new Importer(path, options, keyspace, err())) {
      ProgressTicker.during(
          err(),
          () -> String.format(Locale.ROOT, "%,d entries", importer.imported()),
          () -> read(importer));
      imported = importer.imported();
    }
    out.printf(Locale.ROOT, "Imported %,d %s.%n", imported, imported == 1 ? "entry" : "entries");
  }

  private void read(Importer importer) {
    long number = 1;
    long pending = 0;
    try (BufferedReader lines =
        lines(file.equals("-") ? System.in : Files.newInputStream(Path.of(file)))) {
      for (String line = lines.readLine(); line != null; line = lines.readLine(), number++) {
        add(PropertiesFile.PADDING.trimFrom(line), number, importer);
        pending += line.length();
        if (pending >= BATCH_CHARACTERS) {
          importer.write();
          pending = 0;
        }
      }
      importer.write();
    } catch (IOException e) {
      throw CommandException.usage("read " + file, e);
    }
  }

  private void add(String line, long number, Importer importer) {
    try {
      checkArgument(
          line.codePoints().noneMatch(point -> point == NOT_TEXT.charAt(0)),
          "It is not valid text. Save the file as UTF-8.");
      if (!line.isEmpty()) {
        importer.add(JsonLine.parse(line));
      }
    } catch (IllegalArgumentException e) {
      if (importer.hasUnwrittenEntries()) {
        importer.write();
      }
      throw CommandException.usage(
          String.format(
              Locale.ROOT,
              "%s, line %d: %s Entries imported before it: %,d.",
              file.equals("-") ? "Standard input" : file,
              number,
              Printable.line(String.valueOf(e.getMessage())),
              importer.imported()));
    }
  }

  private static BufferedReader lines(InputStream source) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(source)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16BE, ByteOrderMark.UTF_16LE)
            .get();
    Charset charset = Charsets.toCharset(in.getBOMCharsetName(), UTF_8);
    return new BufferedReader(
        new InputStreamReader(
            in,
            charset
                .newDecoder()
                .onMalformedInput(CodingErrorAction.REPLACE)
                .replaceWith(NOT_TEXT)));
  }
}
