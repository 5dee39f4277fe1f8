package dev.tegula.cli.store;

import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.common.Sizes;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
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

  abstract void copy(Path path, Options options, PrintWriter out);

  @Override
  final void run(Path path, Options options, PrintWriter out) throws IOException {
    if (Files.exists(path) && Files.exists(target()) && Files.isSameFile(path, target())) {
      throw CommandException.usage("TARGET is STORE itself. Name an empty or new directory.");
    }
    copy(path, options, out);
  }

  final Path target() {
    return path(target, "TARGET");
  }

  /** Returns how far the copy has got, if it is in a directory. */
  final String progress() {
    File[] files = target().toFile().listFiles();
    return files == null
        ? "copying"
        : Sizes.format(Stream.of(files).mapToLong(File::length).sum()) + " copied";
  }
}
