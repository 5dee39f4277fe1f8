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

  @Mixin ByteFormat format = new ByteFormat();
  @Mixin KeyspaceOption keyspace = new KeyspaceOption();

  final byte[] key() {
    return format.parse(key, "KEY");
  }
}
