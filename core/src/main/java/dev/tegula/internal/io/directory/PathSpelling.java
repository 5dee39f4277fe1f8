package dev.tegula.internal.io.directory;

import static com.google.common.base.Preconditions.checkArgument;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Catches a path that was written for a shell or another system, and would create an oddly named
 * directory.
 */
public final class PathSpelling {
  private record Mistake(Pattern name, String advice) {
    Mistake(String name, String advice) {
      this(Pattern.compile(name, Pattern.DOTALL), advice);
    }
  }

  private static final String QUOTE = "[\"'`\\u2018\\u2019\\u201C\\u201D]";

  private static final List<Mistake> MISTAKES =
      List.of(
          new Mistake(QUOTE + ".*|.*" + QUOTE, "Leave out the quotes."),
          new Mistake("~.*", "Only a shell expands ~, so write the path in full."),
          new Mistake(
              ".*\\$[{(].*|\\$[A-Za-z_]\\w*|.*%[A-Za-z_]\\w*%.*",
              "Variables are not expanded, so write the path in full."),
          new Mistake(".*\\s[#;!].*|.*\\s", "Put a comment on a line of its own."),
          new Mistake(
              "[A-Za-z]:.*|.*[\\\\\\p{Cntrl}].*",
              "It looks like a Windows path. Write a path of this system, with / between its names."));

  private PathSpelling() {}

  /**
   * Throws if creating the directory that an option names would create a name that looks like a
   * mistake. Existing directories, and the ancestors of the store itself, are not checked.
   */
  public static void check(String option, String directory, String store) {
    Path path = Path.of(directory);
    while (path.getParent() != null
        && Files.notExists(path)
        && !store.startsWith(path.toString())) {
      String name = path.getFileName().toString();
      for (Mistake mistake : MISTAKES) {
        checkArgument(
            !mistake.name.matcher(name).matches(),
            "%s would create a directory named <%s>, in %s. %s If that name is meant, create the directory first.",
            option,
            name,
            path.getParent(),
            mistake.advice);
      }
      path = path.getParent();
    }
  }
}
