package dev.tegula.cli.bench.papers;

import dev.tegula.cli.bench.Trial;
import dev.tegula.cli.report.Findings;
import java.util.List;

/** The main experiments of one paper. */
interface Paper {
  List<Trial> trials();

  /** Sets the results of those trials beside the numbers that the paper's text states. */
  Findings findings(Results results);
}
