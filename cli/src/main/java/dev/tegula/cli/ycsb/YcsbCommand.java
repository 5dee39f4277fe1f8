package dev.tegula.cli.ycsb;

import static java.util.Objects.requireNonNull;

import dev.tegula.cli.common.ChildJvm;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.PropertiesFile;
import dev.tegula.cli.common.Workspace;
import dev.tegula.cli.report.HtmlReport;
import dev.tegula.cli.report.TextTable;
import dev.tegula.ycsb.TegulaClient;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import site.ycsb.Client;

/** {@code tegula ycsb}. */
@Command(
    name = "ycsb",
    description = "Runs YCSB's workloads on a temporary store and prints one table.")
public final class YcsbCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(names = "--strategy", paramLabel = "NAME", description = "The compaction strategy.")
  private @Nullable String strategy;

  @Option(
      names = "--workloads",
      split = ",",
      paramLabel = "LETTER",
      description = "Which of A to F to run. Default: all, unless -P names a workload.")
  private @Nullable List<String> letters;

  @Option(
      names = "--records",
      paramLabel = "N",
      description = "Records to load. Default: " + WorkloadProperties.DEFAULT_RECORDS + ".")
  private @Nullable String records;

  @Option(
      names = "--operations",
      paramLabel = "N",
      description =
          "Operations in each workload. Default: " + WorkloadProperties.DEFAULT_OPERATIONS + ".")
  private @Nullable String operations;

  @Option(names = "--threads", paramLabel = "N", description = "Client threads. Default: 1.")
  private @Nullable String threads;

  @Option(
      names = "--dir",
      paramLabel = "DIR",
      description = "Where to put the temporary store. What is already there is left alone.")
  private Path directory = Path.of(System.getProperty("java.io.tmpdir"));

  @Option(
      names = "-o",
      paramLabel = "KEY=VALUE",
      description = "A store option, such as memtable.size=16M.")
  private Map<String, String> options = new LinkedHashMap<>();

  @Option(
      names = "-p",
      paramLabel = "KEY=VALUE",
      description =
          "A YCSB property, such as dataintegrity=true. In a value, {dir} stands for the"
              + " temporary store's folder.")
  private Map<String, String> properties = new LinkedHashMap<>();

  @Option(
      names = "-P",
      paramLabel = "FILE",
      description = "A file of YCSB properties. One that sets proportions runs as a workload.")
  private List<Path> files = new ArrayList<>();

  @Option(
      names = "--binding",
      paramLabel = "CLASS",
      description = "Another YCSB binding, to run in place of Tegula's.")
  private @Nullable String binding;

  @Mixin private ChildJvm jvm = new ChildJvm();
  @Mixin private HtmlReport htmlReport = new HtmlReport();

  @Option(names = "--json", description = "Print JSON in place of the table.")
  private boolean json;

  @Option(names = "--verbose", description = "Show the YCSB client's full output.")
  private boolean verbose;

  /** Creates the command, for picocli to fill in. */
  public YcsbCommand() {}

  @Override
  public Integer call() throws IOException, InterruptedException {

    htmlReport.requireWritable();
    YcsbReport report = run(plan());
    requireNonNull(spec)
        .commandLine()
        .getOut()
        .println(json ? report.toJson() : TextTable.of(report.cells(), 1));
    htmlReport.write(spec.commandLine(), report.cells(), report.results());
    return ExitCode.OK;
  }

  private List<Phase> plan() throws IOException {
    List<YcsbWorkload> custom = new ArrayList<>();
    Map<String, String> overrides = new HashMap<>();
    for (Path file : files) {
      Map<String, String> contents = PropertiesFile.read(file, WorkloadProperties::check);
      if (YcsbWorkload.isDefinedBy(contents)) {
        custom.add(new YcsbWorkload(String.valueOf(file.getFileName()), contents));
      } else {
        overrides.putAll(contents);
      }
    }
    overrides.putAll(flagsAsProperties());

    List<String> unasked = custom.isEmpty() ? YcsbWorkload.STANDARD : List.of();
    List<Phase> phases =
        PhasePlanner.of(
            YcsbWorkload.standard(letters == null ? unasked : letters), custom, overrides);
    if (phases.isEmpty()) {
      throw CommandException.usage(
          "--workloads names no workload. Name some of A to F, as in a,c.");
    }
    if ((strategy != null || !options.isEmpty()) && !phases.get(0).settings().measuresTegula()) {
      throw CommandException.usage(
          "--strategy and -o are for Tegula. Configure another binding with -p.");
    }
    return phases;
  }

  private Map<String, String> flagsAsProperties() {
    Map<String, String> all = new HashMap<>();
    properties.forEach((key, value) -> set(all, key.strip(), value));
    options.forEach((key, value) -> set(all, TegulaClient.PREFIX + key.strip(), value));
    set(all, TegulaClient.PREFIX + "strategy", strategy);
    set(all, Client.RECORD_COUNT_PROPERTY, records);
    set(all, Client.OPERATION_COUNT_PROPERTY, operations);
    set(all, Client.THREAD_COUNT_PROPERTY, threads);
    set(all, Client.DB_PROPERTY, binding);
    return all;
  }

  private static void set(Map<String, String> properties, String key, @Nullable String value) {
    if (value != null) {
      properties.put(key, value.strip());
    }
  }

  private YcsbReport run(List<Phase> planned) throws IOException, InterruptedException {
    List<Phase> phases = new ArrayList<>();
    List<YcsbReport.Omission> omitted = new ArrayList<>();
    for (Phase phase : planned) {
      Optional<String> skipReason = phase.settings().skipReason();
      skipReason.ifPresentOrElse(
          reason -> omitted.add(new YcsbReport.Omission(phase.name(), reason)),
          () -> phases.add(phase));
    }
    PhaseProgress progress =
        new PhaseProgress(requireNonNull(spec).commandLine().getErr(), phases.size(), verbose);
    List<YcsbReport.Row> rows = new ArrayList<>();
    try (Workspace workspace = Workspace.open()) {
      PhaseRunner runner = new PhaseRunner(workspace, jvm, progress);
      PhaseFiles current = null;
      for (Phase phase : phases) {
        if (current == null || phase.load()) {
          workspace.clear();
          current = PhaseFiles.create(workspace, directory, phase.settings());
        }
        rows.add(YcsbReport.Row.of(phase, runner.run(phase, current)));
      }
    }
    return new YcsbReport(Runtime.version().toString(), rows, omitted);
  }
}
