package dev.tegula.cli.bench.papers;

import static dev.tegula.cli.bench.papers.Results.times;
import static java.util.Objects.requireNonNull;

import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.bench.device.ModelledProvider;
import dev.tegula.cli.report.Findings;
import dev.tegula.cli.report.Findings.Claim;
import dev.tegula.cli.report.Findings.Figure;
import dev.tegula.cli.report.Findings.Kind;
import dev.tegula.cli.report.Findings.Series;
import dev.tegula.cli.report.WorkloadResult;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The LWC-tree's figures 15 and 19: a load of 4 KB values on a disk, and what it writes as the
 * store grows.
 */
final class LwcPaper implements Paper {
  private static final int VALUE_SIZE = 4 << 10;

  /**
   * Every size is this many times smaller than the paper's, so that little data makes a deep tree.
   */
  private static final int SCALE = 8;

  /** Limits the modelled page cache, whose bookkeeping takes heap of a fiftieth of its size. */
  private static final long MAX_CACHE = 4L << 30;

  private static final long BAND = (40 << 20) / SCALE;
  private static final List<Double> SHARES = List.of(0.125, 0.25, 0.5, 1.0);

  private final Setup setup;
  private final Trial baseline;
  private final Trial lwc;

  LwcPaper(Setup setup) {
    this.setup = setup;
    int records = setup.records(VALUE_SIZE, 1);
    Experiment experiment =
        Experiment.load(VALUE_SIZE, SHARES.stream().map(share -> (int) (share * records)).toList())
            .thenReading(setup.gets() / 25 + 1, 0);
    // The paper had 64 GB of memory for 100 GB.
    Map<String, String> onDisk =
        Setup.with(
            Setup.baseline(SCALE),
            Map.of(
                "storage",
                ModelledProvider.NAME,
                "device.model",
                "disk",
                "device.scale",
                Integer.toString(SCALE),
                "device.cache",
                Long.toString(Math.min(MAX_CACHE, setup.bytes() * 64 / 100))));
    baseline = Setup.trial("LWC-tree: baseline, modelled", onDisk, experiment);
    lwc =
        Setup.trial(
            "LWC-tree: lwc, modelled",
            Setup.with(
                onDisk,
                Map.of(
                    "strategy",
                    "lwc",
                    "lwc.band",
                    Long.toString(BAND),
                    "lwc.fill",
                    "0",
                    "lwc.segments",
                    "128")),
            experiment);
  }

  @Override
  public List<Trial> trials() {
    return List.of(baseline, lwc);
  }

  private static double compacted(WorkloadResult load) {
    return Results.written(load, "compaction", "relocation");
  }

  @Override
  public Findings findings(Results results) {
    List<Claim> claims =
        List.of(
            new Claim("Load, modelled", "5.05x", times(results.loadRatio(lwc, baseline))),
            new Claim(
                "Fewer bytes written",
                "up to 6.32x, on SMR",
                times(
                    requireNonNull(results.load(baseline).writeAmplification())
                        / requireNonNull(results.load(lwc).writeAmplification()))),
            new Claim(
                "Fewer bytes compacted",
                "-",
                compacted(results.load(lwc)) == 0
                    ? "-"
                    : times(compacted(results.load(baseline)) / compacted(results.load(lwc)))),
            new Claim("Gets, modelled", "comparable", times(results.getRatio(lwc, baseline))));

    List<Integer> stages = IntStream.range(0, SHARES.size()).boxed().toList();
    List<String> sizes =
        SHARES.stream().map(share -> Setup.size((long) (share * setup.bytes()))).toList();
    List<Figure> figures =
        List.of(
            new Figure(
                "Load against the baseline, by store size (modelled)",
                Kind.BARS,
                sizes,
                List.of(
                    Series.of(
                        "Here",
                        stages,
                        stage ->
                            results.load(lwc, stage).throughput()
                                / results.load(baseline, stage).throughput()),
                    Series.inPaper("Paper, at 100 GB", stages, Map.of(stages.size() - 1, 5.05)))),
            new Figure(
                "Bytes compacted for each user byte, by store size",
                Kind.LINES,
                sizes,
                List.of(
                    Series.of("lwc", stages, stage -> compacted(results.load(lwc, stage))),
                    Series.of(
                        "Baseline", stages, stage -> compacted(results.load(baseline, stage))))),
            results.causes(List.of("Baseline", "lwc"), trials()));
    String conditions =
        "Stores hold %s of 4 KiB values on a modelled disk, so times are modelled. Memtables, tables, bands, seeks and syncs are 1/%d of the paper's."
            .formatted(Setup.size(setup.bytes()), SCALE);
    return new Findings("LWC-tree", conditions, claims, figures);
  }
}
