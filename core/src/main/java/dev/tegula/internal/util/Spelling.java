package dev.tegula.internal.util;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** Finds the valid word that was probably meant. */
public final class Spelling {
  private Spelling() {}

  /**
   * Returns the nearest valid word, if it differs in no more than its case and about one letter in
   * four.
   */
  public static Optional<String> nearest(String typed, Collection<String> valid) {
    return valid.stream()
        .filter(each -> distance(typed, each) <= Math.max(1, each.length() / 4))
        .min(Comparator.comparingInt(each -> distance(typed, each)));
  }

  /**
   * Returns a sentence that offers the nearest valid word, with a space after it, or nothing if
   * none is near.
   */
  public static String suggest(String typed, Collection<String> valid) {
    return nearest(typed, valid).map(word -> "Did you mean '" + word + "'? ").orElse("");
  }

  /**
   * Returns the number of insertions, deletions, replacements and swaps of neighbours between two
   * words.
   */
  private static int distance(String one, String other) {
    String a = one.toLowerCase(Locale.ROOT);
    String b = other.toLowerCase(Locale.ROOT);
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    int[] above = row;
    for (int i = 0; i < a.length(); i++) {
      int[] twoAbove = above;
      above = row;
      row = new int[b.length() + 1];
      row[0] = i + 1;
      for (int j = 0; j < b.length(); j++) {
        row[j + 1] =
            Math.min(
                above[j] + (a.charAt(i) == b.charAt(j) ? 0 : 1),
                1 + Math.min(row[j], above[j + 1]));
        if (i > 0 && j > 0 && a.charAt(i) == b.charAt(j - 1) && a.charAt(i - 1) == b.charAt(j)) {
          row[j + 1] = Math.min(row[j + 1], twoAbove[j - 1] + 1);
        }
      }
    }
    return row[b.length()];
  }
}
