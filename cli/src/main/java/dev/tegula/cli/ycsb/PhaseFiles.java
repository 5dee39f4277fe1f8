package dev.tegula.cli.ycsb;

import dev.tegula.cli.common.Workspace;
import dev.tegula.ycsb.TegulaClient;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;
import site.ycsb.Client;

/**
 * The directories of a load phase and the run phases that follow it.
 *
 * @param scratch holds the files that the command and a phase's JVM exchange
 * @param store holds the binding's data
 * @param log holds the store's WAL, if {@code log.directory} is set
 */
record PhaseFiles(Path scratch, Path store, @Nullable Path log) {
  private static final String STORE_PLACEHOLDER = "{dir}";
  private static final String LOG_OPTION = "log.directory";

  static PhaseFiles create(Workspace workspace, Path parent, WorkloadProperties settings) {
    Map<String, String> options = settings.storeOptions();
    String logParent = settings.measuresTegula() ? options.get(LOG_OPTION) : null;
    return new PhaseFiles(
        workspace.newFolder(parent),
        workspace.newFolder(parent),
        logParent == null ? null : workspace.newFolder(Path.of(logParent)));
  }

  Path properties() {
    return scratch.resolve("phase.properties");
  }

  Path measurement() {
    return scratch.resolve("measurement.json");
  }

  /** Writes the properties of {@code phase} and removes the measurement of the phase before. */
  void prepare(Phase phase) throws IOException {
    Properties properties = phase.settings().toProperties();
    properties.replaceAll(
        (key, value) -> value.toString().replace(STORE_PLACEHOLDER, store.toString()));
    properties.setProperty(TegulaClient.DIRECTORY, store.toString());
    if (log != null) {
      properties.setProperty(TegulaClient.PREFIX + LOG_OPTION, log.toString());
    }
    if (!phase.isTimed()) {
      properties.remove(Client.MAX_EXECUTION_TIME);
    }
    try (OutputStream out = Files.newOutputStream(properties())) {
      properties.store(out, null);
    }
    Files.deleteIfExists(measurement());
  }
}
