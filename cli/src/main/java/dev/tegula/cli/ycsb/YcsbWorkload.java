package dev.tegula.cli.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.PropertiesFile;
import dev.tegula.ycsb.TegulaClient;
import java.io.IOException;
import java.io.Reader;
import java.net.URL;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import site.ycsb.Client;

/** A named mix of operations: one of YCSB's six, or a user's file. */
record YcsbWorkload(String name, Map<String, String> properties) {
  /** The order that YCSB recommends, in which the two workloads that add records come last. */
  static final List<String> STANDARD = List.of("A", "B", "C", "F", "D", "E");

  private static final List<String> OPERATIONS =
      List.of("read", "update", "insert", "scan", "readmodifywrite");

  /** Returns the standard workloads with the given letters, in the recommended order. */
  static List<YcsbWorkload> standard(List<String> letters) throws IOException {
    List<String> names = letters.stream().map(l -> l.strip().toUpperCase(Locale.ROOT)).toList();
    for (String name : names) {
      if (!STANDARD.contains(name)) {
        throw CommandException.usage(
            "There is no workload '" + name + "'. Name some of A to F, as in --workloads a,c.");
      }
    }
    List<YcsbWorkload> workloads = new ArrayList<>();
    for (String name : STANDARD) {
      if (names.contains(name)) {
        workloads.add(bundled(name));
      }
    }
    return workloads;
  }

  /** Returns whether {@code properties} choose a mix of operations, as a workload file does. */
  static boolean isDefinedBy(Map<String, String> properties) {
    return OPERATIONS.stream().anyMatch(name -> properties.containsKey(name + "proportion"));
  }

  private static YcsbWorkload bundled(String name) throws IOException {
    String resource = "workloads/workload" + name.toLowerCase(Locale.ROOT);
    URL file = Resources.getResource(TegulaClient.class, resource);
    try (Reader text = Resources.asCharSource(file, UTF_8).openStream()) {
      Map<String, String> properties = PropertiesFile.parse(text);
      // The files' counts are too small to measure anything, so the command's defaults apply.
      properties.remove(Client.RECORD_COUNT_PROPERTY);
      properties.remove(Client.OPERATION_COUNT_PROPERTY);
      return new YcsbWorkload(name, properties);
    }
  }
}
