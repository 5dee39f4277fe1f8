package dev.tegula.cli.store;

import dev.tegula.cli.common.Ticker;
import java.io.File;
import java.nio.file.Path;
import java.util.stream.Stream;
import picocli.CommandLine.Parameters;

/** A command that makes a new store from another, which it does not change. */
abstract class CopyCommand extends StoreCommand {
  @Parameters(
      index = "1",
      paramLabel = "TARGET",
      description = "A new or empty directory, or a formatted drive.")
  private String target = "";

  final Path target() {
    return path(target, "TARGET");
  }

  /** Returns how far the copy has got, if it is in a directory. */
  final String progress() {
    File[] files = target().toFile().listFiles();
    return files == null
        ? "copying"
        : Ticker.size(Stream.of(files).mapToLong(File::length).sum()) + " copied";
  }
}
