package dev.tegula.internal.io;

import com.google.common.base.Strings;
import java.util.Collection;
import java.util.HexFormat;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The names of a store's files. */
public final class FileNames {
  public static final String MANIFEST = "tegula.manifest";
  public static final String NEW_MANIFEST = "tegula.manifest.new";

  private static final Pattern NUMBERED =
      Pattern.compile("tegula-(\\d{8,18})\\.(log|table|cluster|values)");

  private FileNames() {}

  public static String log(long number) {
    return numbered(number, "log");
  }

  public static String table(long number) {
    return numbered(number, "table");
  }

  public static String cluster(long number) {
    return numbered(number, "cluster");
  }

  public static String values(long number) {
    return numbered(number, "values");
  }

  /** Returns the name of the file that ties a WAL directory to its store. */
  public static String owner(long storeId) {
    return "tegula-" + HexFormat.of().toHexDigits(storeId) + ".owner";
  }

  public static boolean isOwner(String name) {
    return name.matches("tegula-\\p{XDigit}{16}\\.owner");
  }

  /** Returns whether a name is that of a manifest, WAL, table, Bloom cluster or blob file. */
  public static boolean isOurs(String name) {
    return name.equals(MANIFEST) || NUMBERED.matcher(name).matches();
  }

  public static NavigableSet<Long> logsIn(Collection<String> names) {
    return numbers(names, "log");
  }

  public static NavigableSet<Long> tablesIn(Collection<String> names) {
    return numbers(names, "table");
  }

  public static NavigableSet<Long> clustersIn(Collection<String> names) {
    return numbers(names, "cluster");
  }

  public static NavigableSet<Long> valuesIn(Collection<String> names) {
    return numbers(names, "values");
  }

  private static String numbered(long number, String kind) {
    return "tegula-" + Strings.padStart(Long.toString(number), 8, '0') + "." + kind;
  }

  private static NavigableSet<Long> numbers(Collection<String> names, String kind) {
    return names.stream()
        .map(NUMBERED::matcher)
        .filter(name -> name.matches() && name.group(2).equals(kind))
        .map(name -> Long.parseLong(name.group(1)))
        .collect(Collectors.toCollection(TreeSet::new));
  }
}
