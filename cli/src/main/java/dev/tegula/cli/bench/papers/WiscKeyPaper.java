package dev.tegula.cli.bench.papers;

import static dev.tegula.cli.bench.papers.Results.number;
import static dev.tegula.cli.bench.papers.Results.percent;
import static dev.tegula.cli.bench.papers.Results.times;
import static java.util.Objects.requireNonNull;

import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.report.Findings;
import dev.tegula.cli.report.Findings.Claim;
import dev.tegula.cli.report.Findings.Figure;
import dev.tegula.cli.report.Findings.Kind;
import dev.tegula.cli.report.Findings.Series;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * WiscKey's figures 9 to 13: loads, gets and range queries by value size, and loads during garbage
 * collection.
 */
final class WiscKeyPaper implements Paper {
  private static final int KIB = 1 << 10;
  private static final List<Integer> SIZES =
      List.of(64, 256, KIB, 4 * KIB, 16 * KIB, 64 * KIB, 256 * KIB);
  private static final List<Integer> DELETED_PERCENTS = List.of(25, 50, 75, 100);
  private static final double MEMORY = 0.25;

  /** The paper queries 4 GB of its 100. */
  private static final double SCANNED = 0.04;

  /** The paper separates every value. */
  private static final Map<String, String> WISCKEY =
      Setup.with(Setup.baseline(1), Map.of("strategy", "wisckey", "values.threshold", "0"));

  private final Setup setup;

  WiscKeyPaper(Setup setup) {
    this.setup = setup;
  }

  private Experiment bySize(int size) {
    int records = setup.records(size, 1);
    return setup.limited(
        Experiment.load(size, List.of(records))
            .thenReading(Math.min(setup.gets(), records), setup.records(size, SCANNED)),
        MEMORY);
  }

  private Trial baseline(int size) {
    return Setup.trial("WiscKey: baseline, " + Setup.size(size), Setup.baseline(1), bySize(size));
  }

  private Trial wisckey(int size) {
    return Setup.trial("WiscKey: wisckey, " + Setup.size(size), WISCKEY, bySize(size));
  }

  /**
   * Loads a store, and then times the deletion of some of it and a load of as much again, until all
   * the garbage is collected.
   */
  private Trial collecting(int deletedPercent) {
    int records = setup.records(4 * KIB, 1);
    Experiment experiment =
        Experiment.load(4 * KIB, List.of(records, 2 * records)).deleting(deletedPercent);
    return Setup.trial(
        "WiscKey: " + deletedPercent + "% deleted",
        Setup.with(WISCKEY, Map.of("values.garbage", "1")),
        setup.limited(experiment, MEMORY));
  }

  private List<Trial> peers() {
    return setup.peerTrials("WiscKey: 1 KiB, ", bySize(KIB));
  }

  @Override
  public List<Trial> trials() {
    List<Trial> trials = new ArrayList<>();
    SIZES.forEach(size -> trials.addAll(List.of(baseline(size), wisckey(size))));
    trials.addAll(peers());
    trials.add(collecting(0));
    DELETED_PERCENTS.forEach(deleted -> trials.add(collecting(deleted)));
    return trials;
  }

  @Override
  public Findings findings(Results results) {
    Function<Integer, Double> load = size -> results.loadRatio(wisckey(size), baseline(size));
    Function<Integer, Double> gets = size -> results.getRatio(wisckey(size), baseline(size));
    Function<Integer, Double> scan = size -> results.scanRatio(wisckey(size), baseline(size));
    Function<Integer, Double> collection =
        deleted ->
            results.rateDuring(collecting(deleted), 1) / results.rateDuring(collecting(0), 1);

    List<Claim> claims =
        new ArrayList<>(
            List.of(
                new Claim("Load, 1 KiB", "46x", times(load.apply(KIB))),
                new Claim("Load, 4 KiB", "111x", times(load.apply(4 * KIB))),
                new Claim(
                    "Write amplification, 1 KiB",
                    "about 1",
                    number(results.load(wisckey(KIB)).writeAmplification())),
                new Claim("Gets, 1 KiB", "12x", times(gets.apply(KIB))),
                new Claim(
                    "Device reads a get, and the baseline's",
                    "-",
                    reads(results, wisckey(KIB)) + ", " + reads(results, baseline(KIB))),
                new Claim("Range query, 64 B", "0.08x", times(scan.apply(64))),
                new Claim("Range query, 256 KiB", "up to 8.4x", times(scan.apply(256 * KIB))),
                new Claim("Load while half is collected", "65%", percent(collection.apply(50))),
                new Claim("Load while all is collected", "90%", percent(collection.apply(100)))));
    for (Trial peer : peers()) {
      claims.add(
          new Claim(
              "Gets, 1 KiB, against " + peer.peer(),
              "leveldb".equals(peer.peer()) ? "12x" : "-",
              times(results.getRatio(wisckey(KIB), peer))));
    }
    claims.addAll(results.agreement(baseline(KIB), peers()));

    List<String> sizes = SIZES.stream().map(Setup::size).toList();
    List<Figure> figures =
        List.of(
            bySize("Load against the baseline", load, Map.of(KIB, 46.0, 4 * KIB, 111.0)),
            new Figure(
                "Write amplification",
                Kind.LINES,
                sizes,
                List.of(
                    Series.of(
                        "wisckey", SIZES, size -> results.load(wisckey(size)).writeAmplification()),
                    Series.of(
                        "Baseline",
                        SIZES,
                        size -> results.load(baseline(size)).writeAmplification()))),
            bySize("Gets against the baseline", gets, Map.of(KIB, 12.0)),
            bySize("Range query against the baseline", scan, Map.of(64, 1 / 12.0, 256 * KIB, 8.4)),
            new Figure(
                "Load during collection, against one with no garbage",
                Kind.BARS,
                DELETED_PERCENTS.stream().map(deleted -> deleted + "% deleted").toList(),
                List.of(
                    Series.of("Here", DELETED_PERCENTS, collection),
                    Series.inPaper(
                        "Paper",
                        DELETED_PERCENTS,
                        Map.of(25, 0.65, 50, 0.65, 75, 0.65, 100, 0.9)))));
    return new Findings(
        "WiscKey",
        "Stores hold " + Setup.size(setup.bytes()) + ". " + setup.describeMemory(MEMORY),
        claims,
        figures);
  }

  private static String reads(Results results, Trial trial) {
    return number(requireNonNull(results.gets(trial).io()).deviceReads());
  }

  private static Figure bySize(
      String title, Function<Integer, Double> ratio, Map<Integer, Double> inPaper) {
    return new Figure(
        title,
        Kind.LOGARITHMIC_LINES,
        SIZES.stream().map(Setup::size).toList(),
        List.of(Series.of("Here", SIZES, ratio), Series.inPaper("Paper", SIZES, inPaper)));
  }
}
