package dev.tegula.cli.report;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import dev.tegula.cli.common.Printable;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Lays out cells as text. */
public final class TextTable {
  private TextTable() {}

  /** Formats a number with thousands separators, or returns a dash for null. */
  public static String cell(@Nullable Double value, int decimals) {
    return value == null ? "-" : String.format(Locale.ROOT, "%,." + decimals + "f", value);
  }

  /**
   * Formats rows, with the first {@code textColumns} columns aligned left and the others right. In
   * a row with fewer cells than the first, the last cell may overflow its column.
   */
  public static String of(List<List<String>> rows, int textColumns) {
    int[] widths = new int[rows.get(0).size()];
    for (List<String> row : rows) {
      for (int column = 0;
          column < (row.size() < widths.length ? row.size() - 1 : row.size());
          column++) {
        widths[column] = Math.max(widths[column], row.get(column).length());
      }
    }
    return Printable.message(
        rows.stream()
            .map(
                row ->
                    IntStream.range(0, row.size())
                        .mapToObj(
                            column ->
                                column < textColumns
                                    ? Strings.padEnd(row.get(column), widths[column], ' ')
                                    : Strings.padStart(row.get(column), widths[column], ' '))
                        .collect(joining("  ")))
            .collect(joining("\n")));
  }
}
