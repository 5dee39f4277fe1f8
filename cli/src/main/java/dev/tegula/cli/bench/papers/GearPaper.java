package dev.tegula.cli.bench.papers;

import static dev.tegula.cli.bench.papers.Results.percent;
import static dev.tegula.cli.bench.papers.Results.times;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Streams;
import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.bench.device.ModelledProvider;
import dev.tegula.cli.report.Findings;
import dev.tegula.cli.report.Findings.Claim;
import dev.tegula.cli.report.Findings.Figure;
import dev.tegula.cli.report.Findings.Kind;
import dev.tegula.cli.report.Findings.Series;
import dev.tegula.cli.report.WorkloadResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * GearDB's figures 10, 16 and 17: its load, writes and use of zones, against two kinds of cleaning
 * and SMRDB.
 */
final class GearPaper implements Paper {
  private static final int VALUE_SIZE = 4 << 10;
  private static final int STAGES = 4;
  private static final int ZONES = 96;

  /** The share of the drive that the paper's data fills. */
  private static final double FULL = 0.77;

  private static final int TABLES_PER_ZONE = 16;
  private static final long PAPER_TABLE = 4 << 20;
  private static final long SMALLEST_ZONE = 256 << 10;

  /**
   * Under this size the real syncs of tables outlast the modelled ones, so a small zone holds fewer
   * tables.
   */
  private static final long SMALL_TABLE = 512 << 10;

  private static final List<String> NAMES = List.of("gear", "greedy", "cost-benefit", "smrdb");

  private final long zoneSize;
  private final long scale;
  private final List<Trial> trials;

  GearPaper(Setup setup) {

    zoneSize = Math.max(SMALLEST_ZONE, (long) (setup.bytes() / FULL / ZONES) >> 16 << 16);
    int records = setup.records(VALUE_SIZE, Math.min(1, FULL * ZONES * zoneSize / setup.bytes()));
    long table = Math.max(zoneSize / TABLES_PER_ZONE, Math.min(SMALL_TABLE, zoneSize / 8));
    scale = Math.max(1, Math.round((double) PAPER_TABLE / table));
    Experiment experiment =
        Experiment.load(
                VALUE_SIZE,
                IntStream.rangeClosed(1, STAGES)
                    .mapToObj(stage -> records * stage / STAGES)
                    .toList())
            .thenReading(setup.gets() / 25 + 1, 0);
    // The paper's stores bypass the page cache, so only the drive's own cache reads ahead.
    Map<String, String> onDrive =
        Setup.with(
            Setup.baseline(1),
            Map.of(
                "storage",
                ModelledProvider.NAME,
                "device.model",
                "smr",
                "device.scale",
                Long.toString(scale),
                "device.cache",
                Long.toString(zoneSize),
                "zone.size",
                Long.toString(zoneSize),
                "zone.count",
                Integer.toString(ZONES),
                "durability",
                "buffered",
                "memtable.size",
                Long.toString(table),
                "table.size",
                Long.toString(table),
                "level.base",
                Long.toString(10 * table)));
    List<Map<String, String>> changes =
        List.of(
            Map.of("strategy", "gear"),
            Map.of("zone.placement", "mixed", "zone.gc", "greedy"),
            Map.of("zone.placement", "mixed", "zone.gc", "cost-benefit"),
            Map.of("strategy", "smrdb"));
    trials =
        IntStream.range(0, NAMES.size())
            .mapToObj(
                i ->
                    Setup.trial(
                        "GearDB: " + NAMES.get(i) + ", modelled",
                        Setup.with(
                            Setup.with(onDrive, Map.of("zone.cache", Long.toString(zoneSize))),
                            changes.get(i)),
                        experiment))
            .toList();
  }

  @Override
  public List<Trial> trials() {
    return trials;
  }

  @Override
  public Findings findings(Results results) {
    Trial gear = trials.get(0);
    Trial greedy = trials.get(1);
    Trial costBenefit = trials.get(2);
    Trial smrdb = trials.get(3);
    List<Claim> claims =
        List.of(
            new Claim(
                "Load against greedy cleaning, modelled",
                "1.71x",
                times(results.loadRatio(gear, greedy))),
            new Claim(
                "Load against cost-benefit, modelled",
                "1.73x",
                times(results.loadRatio(gear, costBenefit))),
            new Claim(
                "Load against SMRDB, modelled", "1.97x", times(results.loadRatio(gear, smrdb))),
            new Claim(
                "Gets against SMRDB, modelled", "1.68x", times(results.getRatio(gear, smrdb))),
            new Claim(
                "Live share of its zones",
                "90%",
                percent(requireNonNull(results.load(gear).zoneUtilisation()))),
            new Claim(
                "Share of its writes that is cleaning",
                "0%",
                percent(cleaningShare(results.load(gear)))),
            new Claim(
                "The same for greedy cleaning",
                "26%",
                percent(cleaningShare(results.load(greedy)))));
    List<Figure> figures =
        List.of(
            new Figure(
                "Load against greedy cleaning (modelled)",
                Kind.BARS,
                NAMES,
                List.of(
                    Series.of("Here", trials, trial -> results.loadRatio(trial, greedy)),
                    Series.inPaper(
                        "Paper",
                        trials,
                        Map.of(gear, 1.71, costBenefit, 1.71 / 1.73, smrdb, 1.71 / 1.97)))),
            results.causes(NAMES, trials),
            byStage(
                "Live percentage of the zones that hold tables",
                results,
                load -> 100 * requireNonNull(load.zoneUtilisation()),
                Map.of(STAGES - 1, 89.9)),
            byStage(
                "Bytes of those zones for each user byte",
                results,
                WorkloadResult::spaceAmplification,
                Map.of()));
    String conditions =
        "Values of 4 KiB fill up to %s of a modelled SMR drive with %d zones of %s, so times are modelled. Tables, seeks and syncs are 1/%d of the paper's."
            .formatted(percent(FULL), ZONES, Setup.size(zoneSize), scale);
    return new Findings("GearDB", conditions, claims, figures);
  }

  private static double cleaningShare(WorkloadResult load) {
    return Results.written(load, "cleaning") / requireNonNull(load.writeAmplification());
  }

  private Figure byStage(
      String title,
      Results results,
      Function<WorkloadResult, @Nullable Double> value,
      Map<Integer, Double> inPaper) {
    List<Integer> stages = IntStream.range(0, STAGES).boxed().toList();
    List<Series> series = new ArrayList<>();
    Streams.forEachPair(
        NAMES.stream(),
        trials.stream(),
        (name, trial) ->
            series.add(Series.of(name, stages, stage -> value.apply(results.load(trial, stage)))));
    if (!inPaper.isEmpty()) {
      series.add(Series.inPaper("Paper", stages, inPaper));
    }
    return new Figure(
        title,
        Kind.LINES,
        stages.stream().map(stage -> percent((stage + 1.0) / STAGES) + " loaded").toList(),
        series);
  }
}
