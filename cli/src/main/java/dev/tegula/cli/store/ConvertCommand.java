package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.cli.common.Ticker;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code tegula convert}. */
@Command(
    name = "convert",
    description = "Copies a store's entries to a new one, whose strategy and storage -o sets.")
public final class ConvertCommand extends CopyCommand {
  @Option(
      names = "--source",
      paramLabel = "KEY=VALUE",
      description = "An option for the old store.")
  private Map<String, String> source = new LinkedHashMap<>();

  /** Creates the command, for picocli to fill in. */
  public ConvertCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter out) {
    try (Store store = openToRead(path, Options.from(source))) {
      Ticker.during(err(), this::progress, () -> store.convert(target(), options));
    }
  }
}
