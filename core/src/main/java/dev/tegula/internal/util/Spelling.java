package dev.tegula.internal.util;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Finds the valid word that was probably meant. */
public final class Spelling {
  private Spelling() {}

  /** Returns a sentence that offers the nearest of the valid words. */
  public static String suggest(String typed, Collection<String> valid) {
    String word = typed.toLowerCase(Locale.ROOT);
    String nearest = Collections.min(valid, Comparator.comparingInt(each -> distance(word, each)));
    return "Did you mean '" + nearest + "'?";
  }

  /** Returns the Levenshtein distance. */
  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 0; j < b.length(); j++) {
        int replace = diagonal + (a.charAt(i) == b.charAt(j) ? 0 : 1);
        diagonal = row[j + 1];
        row[j + 1] = Math.min(replace, 1 + Math.min(row[j], diagonal));
      }
    }
    return row[b.length()];
  }
}
