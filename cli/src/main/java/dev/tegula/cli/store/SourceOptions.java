package dev.tegula.cli.store;

import dev.tegula.Options;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The {@code --source} flag, for commands whose {@code -o} options apply to the new store. */
final class SourceOptions {
  @Option(
      names = "--source",
      paramLabel = "KEY=VALUE",
      description = "An option for the old store, such as log.directory.")
  private Map<String, String> options = new LinkedHashMap<>();

  Options options() {
    return Options.from(options);
  }
}
