package dev.tegula.cli.bench.papers;

import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.report.Findings;
import java.util.List;

/** The main experiments of one paper. */
interface Paper {
  List<Trial> trials();

  /** Compares the results of the trials with the figures that the paper states. */
  Findings findings(Results results);
}
