package dev.tegula.manual;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The project's Markdown pages. */
final class Pages {
  private Pages() {}

  static List<Path> all() throws IOException {
    try (Stream<Path> manual = Files.walk(Path.of("../docs"))) {
      return Stream.concat(
              Stream.of(Path.of("../README.md"), Path.of("../CONTRIBUTING.md")), manual.sorted())
          .filter(file -> file.toString().endsWith(".md"))
          .toList();
    }
  }
}
