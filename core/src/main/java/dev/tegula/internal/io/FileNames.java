package dev.tegula.internal.io;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSortedMap;
import com.google.common.collect.Maps;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The names of a store's files. Immutable.
 *
 * <p>Each writable open draws a random <em>writer id</em>, which goes into the name and the content
 * of every file that it creates. So two copies of a store that go separate ways never give one name
 * to different files. File numbers only rise, so the manifest needs just the first of each writer.
 * Files of format version 1 have the writer id zero, which their names omit.
 *
 * @param fileWriters writer ids, by the first number of their tables, clusters and blob files
 * @param segmentWriters writer ids, by the first number of their WAL segments
 */
public record FileNames(
    ImmutableSortedMap<Long, Long> fileWriters, ImmutableSortedMap<Long, Long> segmentWriters) {
  public static final String MANIFEST = "tegula.manifest";
  public static final String NEW_MANIFEST = "tegula.manifest.new";
  public static final String RESERVE = "tegula.reserve";

  /** The names of a store that has had no writer with an id. */
  public static final FileNames PLAIN =
      new FileNames(ImmutableSortedMap.of(), ImmutableSortedMap.of());

  private static final Pattern NUMBERED =
      Pattern.compile("tegula-(\\d{8,18})(?:-([0-9a-f]{16}))?\\.(log|table|cluster|values)");

  /** Returns the names that are present, for a store that has lost its manifest. */
  public static FileNames foundIn(Collection<String> names) {
    Map<Long, Long> files = new TreeMap<>();
    Map<Long, Long> segments = new TreeMap<>();
    numbered(names)
        .forEach(
            name ->
                (name.group(3).equals("log") ? segments : files)
                    .put(Long.parseLong(name.group(1)), writerOf(name)));
    return new FileNames(ImmutableSortedMap.copyOf(files), ImmutableSortedMap.copyOf(segments));
  }

  /** Returns these names with a new writer, which has all numbers from the given ones on. */
  public FileNames withWriter(long writer, long firstFile, long firstSegment) {

    return new FileNames(
        with(fileWriters, firstFile, writer), with(segmentWriters, firstSegment, writer));
  }

  private static ImmutableSortedMap<Long, Long> with(
      ImmutableSortedMap<Long, Long> writers, long first, long writer) {
    return ImmutableSortedMap.<Long, Long>naturalOrder()
        .putAll(writers.headMap(first))
        .put(first, writer)
        .buildOrThrow();
  }

  /**
   * Returns these names, with the writer ids of the given files added in case they have been
   * dropped.
   */
  public FileNames including(Collection<String> names) {
    FileNames found = foundIn(names);
    return new FileNames(
        union(fileWriters, found.fileWriters), union(segmentWriters, found.segmentWriters));
  }

  private static ImmutableSortedMap<Long, Long> union(
      Map<Long, Long> writers, Map<Long, Long> overriding) {
    Map<Long, Long> all = new TreeMap<>(writers);
    all.putAll(overriding);
    return ImmutableSortedMap.copyOf(all);
  }

  /** Returns these names without the writers that made none of the given files and segments. */
  public FileNames retaining(LongStream files, LongStream segments) {
    return new FileNames(retain(fileWriters, files), retain(segmentWriters, segments));
  }

  private static ImmutableSortedMap<Long, Long> retain(
      ImmutableSortedMap<Long, Long> writers, LongStream numbers) {
    Set<Long> used = new HashSet<>();
    numbers.forEach(number -> used.add(writers.floorKey(number)));
    return ImmutableSortedMap.copyOf(Maps.filterKeys(writers, used::contains));
  }

  /** Returns the writer id of a table, cluster or indexed blob file. */
  public long writerOf(long number) {
    return writerIn(fileWriters, number);
  }

  public long writerOfSegment(long number) {
    return writerIn(segmentWriters, number);
  }

  private static long writerIn(ImmutableSortedMap<Long, Long> writers, long number) {
    Map.Entry<Long, Long> writer = writers.floorEntry(number);
    return writer == null ? 0 : writer.getValue();
  }

  /**
   * Returns the identity that a cluster or an indexed blob file stores, to detect a file that has
   * been swapped.
   */
  public long identityOf(long number) {
    return number ^ writerOf(number);
  }

  public String log(long number) {
    return name(number, writerOfSegment(number), "log");
  }

  public String table(long number) {
    return name(number, writerOf(number), "table");
  }

  public String cluster(long number) {
    return name(number, writerOf(number), "cluster");
  }

  public String values(long number) {
    return name(number, writerOf(number), "values");
  }

  private static String name(long number, long writer, String kind) {
    String id = writer == 0 ? "" : "-" + HexFormat.of().toHexDigits(writer);
    return "tegula-" + Strings.padStart(Long.toString(number), 8, '0') + id + "." + kind;
  }

  /** Returns the name of the file that ties a WAL directory to its store. */
  public static String owner(long storeId) {
    return "tegula-" + HexFormat.of().toHexDigits(storeId) + ".owner";
  }

  public static boolean isOwner(String name) {
    return name.matches("tegula-\\p{XDigit}{16}\\.owner");
  }

  /** Returns whether a name is that of a WAL segment, table, cluster or blob file of any store. */
  public static boolean isNumbered(String name) {
    return NUMBERED.matcher(name).matches();
  }

  /**
   * Returns whether a name has a writer id, and so stands for the same bytes in every copy of its
   * store.
   */
  public static boolean isUnique(String name) {
    return numbered(List.of(name)).anyMatch(found -> found.group(2) != null);
  }

  /** Returns whether two of the names have one number and different writers. */
  public static boolean conflict(Collection<String> names) {
    FileNames found = foundIn(names);
    return numbered(names)
        .anyMatch(
            name -> {
              long number = Long.parseLong(name.group(1));
              return writerOf(name)
                  != (name.group(3).equals("log")
                      ? found.writerOfSegment(number)
                      : found.writerOf(number));
            });
  }

  private static long writerOf(Matcher name) {
    return name.group(2) == null ? 0 : HexFormat.fromHexDigitsToLong(name.group(2));
  }

  /** Returns whether a name is that of a WAL segment of any store. */
  public static boolean isLog(String name) {
    return name.endsWith(".log") && isNumbered(name);
  }

  public NavigableSet<Long> logsIn(Collection<String> names) {
    return numbers(names, this::log);
  }

  public NavigableSet<Long> tablesIn(Collection<String> names) {
    return numbers(names, this::table);
  }

  public NavigableSet<Long> valuesIn(Collection<String> names) {
    return numbers(names, this::values);
  }

  /**
   * Returns the numbers of the files of one kind, leaving out those of other copies of the store.
   */
  private static NavigableSet<Long> numbers(Collection<String> names, LongFunction<String> nameOf) {
    return numbered(names)
        .filter(name -> name.group().equals(nameOf.apply(Long.parseLong(name.group(1)))))
        .map(name -> Long.parseLong(name.group(1)))
        .collect(Collectors.toCollection(TreeSet::new));
  }

  private static Stream<Matcher> numbered(Collection<String> names) {
    return names.stream().map(NUMBERED::matcher).filter(Matcher::matches);
  }
}
