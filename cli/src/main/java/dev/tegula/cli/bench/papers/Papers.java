package dev.tegula.cli.bench.papers;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.tegula.cli.bench.MemoryCgroup;
import dev.tegula.cli.bench.TrialRunner;
import dev.tegula.cli.common.Printable;
import dev.tegula.cli.report.Findings;
import dev.tegula.cli.report.WorkloadResult;
import dev.tegula.spi.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code --papers}, and its run. */
public final class Papers {
  private static final int FULL_RECORDS = 1_000_000;
  private static final int QUICK_RECORDS = 200_000;
  private static final int RECORDS_PER_GET = 20;

  private static final Map<String, Function<Setup, Paper>> ALL =
      ImmutableMap.of(
          "wisckey",
          WiscKeyPaper::new,
          "wokv",
          WokvPaper::new,
          "lwc",
          LwcPaper::new,
          "lsm-trie",
          LsmTriePaper::scaledDown,
          "gear",
          GearPaper::new,
          "billion",
          LsmTriePaper::billion);

  @Option(
      names = "--papers",
      arity = "0..1",
      paramLabel = "NAME,...",
      fallbackValue = "wisckey,wokv,lwc,lsm-trie,gear",
      description =
          "Repeat the papers' main experiments, on --records KiB of data. Default: ${FALLBACK-VALUE}. The name billion loads lsm-trie with a billion items.")
  private @Nullable String names;

  @Option(
      names = "--quick",
      description = "With --papers, use a fifth of the data, which takes about ten minutes.")
  private boolean quick;

  /** Everything that was measured, and what it shows for each paper. */
  public record Report(List<WorkloadResult> results, List<Findings> findings) {
    /** Returns headings, and then a row for each result of a paper. */
    public List<List<String>> table() {
      List<List<String>> rows =
          new ArrayList<>(List.of(List.of("Paper", "Result", "In the paper", "Here")));
      for (Findings each : findings) {
        each.claims()
            .forEach(
                claim ->
                    rows.add(List.of(each.paper(), claim.result(), claim.inPaper(), claim.here())));
      }
      return rows;
    }
  }

  /** Creates the flags, for picocli to fill in. */
  public Papers() {}

  public boolean isChosen() {
    return names != null;
  }

  /** Throws {@link IllegalArgumentException} if a name is unknown, or a peer cannot take part. */
  public void check(List<String> peers) {
    checkArgument(!peers.contains("disk"), "--papers reads from its peers, so disk cannot be one.");
    checkArgument(!chosen().isEmpty(), "--papers names no paper.");
  }

  private List<String> chosen() {
    Setting<String> name = Setting.choice("--papers", ALL.keySet().toArray(String[]::new));
    return Splitter.on(',')
        .omitEmptyStrings()
        .splitToStream(requireNonNull(names))
        .map(name::parse)
        .distinct()
        .toList();
  }

  /** Runs the experiments. A size that is null has its default. */
  public Report run(
      @Nullable Integer records,
      @Nullable Integer gets,
      List<String> peers,
      TrialRunner runner,
      int repeats)
      throws IOException, InterruptedException {
    int scale = records != null ? records : quick ? QUICK_RECORDS : FULL_RECORDS;
    Setup setup =
        new Setup(
            1024L * scale,
            gets == null ? scale / RECORDS_PER_GET + 1 : gets,
            peers,
            createCgroup(runner));
    if (peers.isEmpty()) {
      runner
          .err()
          .println(
              "To run LevelDB beside the baseline, add --peers leveldb --classpath jmh/target/benchmarks.jar.");
    }
    List<Paper> papers =
        chosen().stream().map(name -> requireNonNull(ALL.get(name)).apply(setup)).toList();
    List<WorkloadResult> results =
        runner.run(papers.stream().flatMap(paper -> paper.trials().stream()).toList(), repeats);
    Results byTrial = new Results(results);
    return new Report(results, papers.stream().map(paper -> paper.findings(byTrial)).toList());
  }

  private static @Nullable String createCgroup(TrialRunner runner) {
    try {
      return MemoryCgroup.createFor(runner.workspace()).toString();
    } catch (IOException e) {
      runner
          .err()
          .println(
              "Could not make a memory cgroup, so the data may all be in the page cache: "
                  + Printable.message(e.toString()));
      return null;
    }
  }
}
