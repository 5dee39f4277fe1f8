package dev.tegula.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import com.google.gson.Gson;
import dev.tegula.cli.common.CommandException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/**
 * The {@code --report} flag, which writes the results as one self-contained HTML page of charts.
 */
public final class HtmlReport {
  private static final String CHARTS =
      "META-INF/resources/webjars/echarts/5.3.1/dist/echarts.common.min.js";

  @Option(
      names = "--report",
      paramLabel = "FILE",
      description = "Also write a self-contained HTML page of charts.")
  private @Nullable Path file;

  /** The page's data. Its script reads the components by name. */
  private record Data(String command, String machine, List<List<String>> table, List<?> results) {}

  /** Creates the flag, for picocli to fill in. */
  public HtmlReport() {}

  /** Checks that the file can be written, so that a bad path fails before the benchmark runs. */
  public void requireWritable() {
    if (file != null) {
      Path folder = file.toAbsolutePath().getParent();
      if (folder == null
          || !Files.isDirectory(folder)
          || Files.isDirectory(file)
          || !Files.isWritable(Files.exists(file) ? file : folder)) {
        throw CommandException.usage(
            "Cannot write the report to " + file + ". Name a file in a folder that exists.");
      }
    }
  }

  /**
   * Writes the page, if it was asked for. All text reaches it as JSON, in which markup is escaped.
   */
  public void write(CommandLine command, List<List<String>> table, List<WorkloadResult> results)
      throws IOException {
    write(command, table, results, "workloads.js");
  }

  /** Writes the page of the papers' figures, if it was asked for. */
  public void writePapers(CommandLine command, List<List<String>> table, List<Findings> findings)
      throws IOException {
    write(command, table, findings, "papers.js");
  }

  private static String resource(String name) throws IOException {
    return Resources.toString(Resources.getResource(HtmlReport.class, name), UTF_8);
  }

  private void write(CommandLine command, List<List<String>> table, List<?> results, String script)
      throws IOException {
    if (file != null) {
      String machine =
          String.format(
              Locale.ROOT,
              "%d processors, %s on %s, Java %s",
              Runtime.getRuntime().availableProcessors(),
              System.getProperty("os.name"),
              System.getProperty("os.arch"),
              Runtime.version());
      Data data =
          new Data(
              "tegula " + String.join(" ", command.getParseResult().originalArgs()),
              machine,
              table,
              results);

      List<String> parts = Splitter.on("/* inserted */").splitToList(resource("page.html"));
      Files.writeString(
          file,
          parts.get(0)
              + new Gson().toJson(data)
              + parts.get(1)
              + Resources.toString(Resources.getResource(CHARTS), UTF_8)
              + parts.get(2)
              + resource(script)
              + parts.get(3));
    }
  }
}
