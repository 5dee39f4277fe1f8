package dev.tegula.cli.migrate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Splitter;
import com.google.common.collect.HashBasedTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The newest {@code OPTIONS} file of a RocksDB database, which says how it was last opened. LevelDB
 * writes none.
 */
final class OptionsFile {
  private static final Pattern NAME = Pattern.compile("OPTIONS-(\\d{1,18})");

  /** Sections and keys to values, as they are written. */
  private final com.google.common.collect.Table<String, String, String> values =
      HashBasedTable.create();

  static OptionsFile in(Path database, List<String> files) throws IOException {
    OptionsFile options = new OptionsFile();
    Optional<String> newest =
        files.stream()
            .filter(NAME.asMatchPredicate())
            .max(Comparator.comparing(String::length).thenComparing(Comparator.naturalOrder()));
    if (newest.isPresent()) {
      options.parse(new String(Files.readAllBytes(database.resolve(newest.get())), UTF_8));
    }
    return options;
  }

  private void parse(String text) {
    String section = "";
    for (String line : Splitter.on('\n').trimResults().split(text)) {
      int equals = line.indexOf('=');
      if (line.startsWith("[")) {
        section = unescape(line);
      } else if (equals > 0 && !line.startsWith("#")) {
        values.put(section, line.substring(0, equals), line.substring(equals + 1));
      }
    }
  }

  static String unescape(String text) {
    return Pattern.compile("\\\\(.)")
        .matcher(text)
        .replaceAll(
            escape ->
                switch (escape.group(1)) {
                  case "n" -> "\n";
                  case "r" -> "\r";
                  default -> Matcher.quoteReplacement(escape.group(1));
                });
  }

  /** Returns the directory of the write-ahead log, which is empty for the database's own. */
  String walDirectory() {
    return unescape(requireNonNullElse(values.get("[DBOptions]", "wal_dir"), ""));
  }

  /**
   * Returns an option of a column family as it is written, or the empty string if it is not set.
   */
  String of(String family, String key) {
    String value = requireNonNullElse(values.get("[CFOptions \"" + family + "\"]", key), "");
    return value.equals("nullptr") ? "" : value;
  }
}
