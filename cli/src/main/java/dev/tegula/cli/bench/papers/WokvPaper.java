package dev.tegula.cli.bench.papers;

import static dev.tegula.cli.bench.papers.Results.times;

import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.report.Findings;
import dev.tegula.cli.report.Findings.Claim;
import dev.tegula.cli.report.Findings.Figure;
import dev.tegula.cli.report.Findings.Kind;
import dev.tegula.cli.report.Findings.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * WOKV's figures 6 and 8: its mechanisms added one at a time, and its load by the number of
 * compaction threads.
 */
final class WokvPaper implements Paper {
  private static final int VALUE_SIZE = 100;

  /** The paper had 6 GB of memory for 11.6 GB. */
  private static final double MEMORY = 6 / 11.6;

  private record Step(String name, Map<String, String> options) {}

  private static final List<Step> STEPS =
      List.of(
          new Step(Setup.BASELINE, Map.of()),
          new Step("+ least rewrite", Map.of("strategy", "wokv")),
          new Step("+ 4 memtables", Map.of("memtable.count", "4")),
          new Step("+ 2 flush threads", Map.of("flush.threads", "2")),
          new Step("+ 2 compaction threads", Map.of("compaction.threads", "2")),
          new Step("+ 3 compaction threads", Map.of("compaction.threads", "3")));

  /** The steps from this one on have 1, 2 and 3 compaction threads. */
  private static final int ONE_THREAD = 3;

  private final Setup setup;
  private final Experiment experiment;
  private final List<Trial> steps = new ArrayList<>();
  private final List<Trial> peers;

  WokvPaper(Setup setup) {
    this.setup = setup;
    List<Integer> stages = List.of(setup.records(VALUE_SIZE, 0.2), setup.records(VALUE_SIZE, 1));
    experiment =
        setup.limited(Experiment.load(VALUE_SIZE, stages).thenReading(2 * setup.gets(), 0), MEMORY);
    Map<String, String> options = Setup.baseline(1);
    for (Step step : STEPS) {
      options = Setup.with(options, step.options);
      steps.add(Setup.trial("WOKV: " + step.name, options, experiment));
    }
    peers = setup.peerTrials("WOKV: ", experiment);
  }

  @Override
  public List<Trial> trials() {
    return Stream.concat(steps.stream(), peers.stream()).toList();
  }

  @Override
  public Findings findings(Results results) {
    Trial baseline = steps.get(0);
    Trial wokv = steps.get(steps.size() - 1);
    List<Claim> claims =
        new ArrayList<>(
            List.of(
                new Claim("Load", "1.42x", times(results.loadRatio(wokv, baseline))),
                new Claim("Gets", "1.47x", times(results.getRatio(wokv, baseline)))));
    claims.addAll(results.agreement(baseline, peers));

    List<String> names = STEPS.stream().map(Step::name).toList();
    List<Trial> byThreads = steps.subList(ONE_THREAD, steps.size());
    List<Figure> figures =
        List.of(
            new Figure(
                "Load against the baseline, as mechanisms are added",
                Kind.BARS,
                names,
                List.of(
                    Series.of("Here", steps, step -> results.loadRatio(step, baseline)),
                    Series.inPaper("Paper", steps, Map.of(wokv, 1.42)))),
            new Figure(
                "Gets against the baseline",
                Kind.BARS,
                names,
                List.of(
                    Series.of("Here", steps, step -> results.getRatio(step, baseline)),
                    Series.inPaper("Paper", steps, Map.of(wokv, 1.47)))),
            new Figure(
                "Records loaded a second, by compaction threads",
                Kind.LINES,
                List.of("1", "2", "3"),
                List.of(
                    Series.of(
                        "A fifth of the data",
                        byThreads,
                        step -> results.load(step, 0).throughput()),
                    Series.of("All of it", byThreads, step -> results.load(step).throughput()))),
            results.causes(names, steps));
    String conditions =
        String.format(
            Locale.ROOT,
            "Stores hold %,d values of 100 B. %s",
            experiment.records(),
            setup.describeMemory(MEMORY));
    return new Findings("WOKV", conditions, claims, figures);
  }
}
