package dev.tegula.cli.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One paper's results beside the measured ones. The report's script reads the components by name.
 *
 * @param conditions the scale and the device of the experiments, in sentences
 */
public record Findings(String paper, String conditions, List<Claim> claims, List<Figure> figures) {
  /** One result, as the paper states it and as it was measured. */
  public record Claim(String result, String inPaper, String here) {}

  /** A chart, whose series have a value for each category. */
  public record Figure(String title, Kind kind, List<String> categories, List<Series> series) {}

  /** How a chart is drawn. */
  public enum Kind {
    BARS,
    STACKED_BARS,
    LINES,
    LOGARITHMIC_LINES
  }

  /** The values of one line or set of bars. Those that are unknown are null. */
  public record Series(String name, boolean fromPaper, List<@Nullable Double> values) {
    /** Returns a series that has a measurement for each of some cases. */
    public static <T> Series of(String name, List<T> cases, Function<T, @Nullable Double> value) {
      List<@Nullable Double> values = new ArrayList<>();
      cases.forEach(each -> values.add(value.apply(each)));
      return new Series(name, false, values);
    }

    /** Returns the values that a paper's text states for some of the cases. */
    public static <T> Series inPaper(String name, List<T> cases, Map<T, Double> stated) {
      return new Series(name, true, of(name, cases, stated::get).values);
    }
  }
}
