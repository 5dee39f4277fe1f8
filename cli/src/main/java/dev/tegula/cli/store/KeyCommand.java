package dev.tegula.cli.store;

import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command on one key. */
abstract class KeyCommand extends StoreCommand {
  @Parameters(
      index = "1",
      paramLabel = "KEY",
      description = "The key, as UTF-8. Put -- before one that starts with a dash.")
  private String key = "";

  @Mixin Spelling spelling = new Spelling();

  final byte[] key() {
    return spelling.parse(key, "KEY");
  }
}
