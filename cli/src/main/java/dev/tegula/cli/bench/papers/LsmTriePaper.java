package dev.tegula.cli.bench.papers;

import static dev.tegula.cli.bench.papers.Results.number;
import static dev.tegula.cli.bench.papers.Results.times;
import static java.util.Objects.requireNonNull;

import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.report.Findings;
import dev.tegula.cli.report.Findings.Claim;
import dev.tegula.cli.report.Findings.Figure;
import dev.tegula.cli.report.Findings.Kind;
import dev.tegula.cli.report.Findings.Series;
import dev.tegula.cli.report.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * LSM-trie's figures 10, 11 and 13: its load rate, write amplification and reads as the store
 * grows.
 */
final class LsmTriePaper implements Paper {
  private static final int BILLION = 1_000_000_000;
  private static final int STAGES = 5;
  private static final double MEMORY = 1 / 16.0;

  private final String conditions;
  private final Experiment experiment;
  private final Trial trie;
  private final @Nullable Trial baseline;

  private LsmTriePaper(
      String conditions, Experiment experiment, Trial trie, @Nullable Trial baseline) {
    this.conditions = conditions;
    this.experiment = experiment;
    this.trie = trie;
    this.baseline = baseline;
  }

  /** Returns the comparison with the baseline. */
  static Paper scaledDown(Setup setup) {
    Experiment experiment = setup.limited(growing(100, setup.records(100, 1), setup), MEMORY);
    // In the paper only the last level's filters are on disk, and 4 GB of memory serve 1 TB.
    Map<String, String> options =
        Setup.with(
            Setup.baseline(1),
            Map.of(
                "strategy",
                "lsm-trie",
                "memtable.size",
                "1M",
                "table.size",
                "1M",
                "lsm-trie.filter.memory",
                Long.toString(setup.bytes() / 256)));
    return new LsmTriePaper(
        String.format(
            Locale.ROOT,
            "Stores hold %,d values of 100 B. %s",
            experiment.records(),
            setup.describeMemory(MEMORY)),
        experiment,
        Setup.trial("LSM-trie: lsm-trie", options, experiment),
        Setup.trial("LSM-trie: baseline", Setup.baseline(1), experiment));
  }

  /**
   * Returns the run of a billion items with no options, which would take the baseline many hours.
   */
  static Paper billion(Setup setup) {
    Experiment experiment = growing(Long.BYTES, BILLION, setup).within(setup.cgroup(), 1 << 30);
    return new LsmTriePaper(
        "The store holds a billion items of 24 B, with a heap of 256 MiB. "
            + (setup.cgroup() == null
                ? "Memory could not be limited."
                : "It has 1 GiB of memory beside that."),
        experiment,
        Setup.trial("LSM-trie: a billion", Map.of("strategy", "lsm-trie"), experiment),
        null);
  }

  private static Experiment growing(int valueSize, long records, Setup setup) {
    List<Integer> stages =
        IntStream.rangeClosed(1, STAGES)
            .mapToObj(stage -> (int) (records * stage / STAGES))
            .toList();
    return Experiment.load(valueSize, stages).thenReading(setup.gets() / 2 + 1, 0);
  }

  @Override
  public List<Trial> trials() {
    return baseline == null ? List.of(trie) : List.of(trie, baseline);
  }

  @Override
  public Findings findings(Results results) {
    List<Claim> claims =
        new ArrayList<>(
            List.of(
                new Claim(
                    "Write amplification",
                    "about 5",
                    number(results.load(trie).writeAmplification())),
                new Claim(
                    "Device reads a get",
                    "at most 2",
                    number(requireNonNull(results.gets(trie).io()).deviceReads()))));
    if (baseline != null) {
      claims.add(new Claim("Load", "up to 20x", times(results.loadRatio(trie, baseline))));
      claims.add(new Claim("Gets", "up to 10x", times(results.getRatio(trie, baseline))));
    }
    List<Figure> figures =
        List.of(
            byStage("Records loaded a second, as the store grows", results::rateDuring, Map.of()),
            byStage(
                "Write amplification",
                (trial, stage) -> results.load(trial, stage).writeAmplification(),
                Map.of(STAGES - 1, 5.0)),
            byStage(
                "Device reads for each get",
                (trial, stage) -> requireNonNull(results.gets(trial, stage).io()).deviceReads(),
                Map.of(STAGES - 1, 2.0)),
            byStage(
                "Gets a second",
                (trial, stage) -> results.gets(trial, stage).throughput(),
                Map.of()));
    return new Findings(
        baseline == null ? "LSM-trie, a billion" : "LSM-trie", conditions, claims, figures);
  }

  private Figure byStage(
      String title,
      BiFunction<Trial, Integer, @Nullable Double> value,
      Map<Integer, Double> inPaper) {
    List<Integer> stages = IntStream.range(0, STAGES).boxed().toList();
    List<Series> series = new ArrayList<>();
    for (Trial trial : trials()) {
      series.add(
          Series.of(
              trial.equals(trie) ? "lsm-trie" : "Baseline",
              stages,
              stage -> value.apply(trial, stage)));
    }
    if (!inPaper.isEmpty()) {
      series.add(Series.inPaper("Paper, at 1 TB", stages, inPaper));
    }
    return new Figure(
        title,
        Kind.LINES,
        experiment.stages().stream()
            .map(records -> TextTable.cell(records / 1e6, 1) + " M")
            .toList(),
        series);
  }
}
