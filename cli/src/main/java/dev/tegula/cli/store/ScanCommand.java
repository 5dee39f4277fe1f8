package dev.tegula.cli.store;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.Cursor;
import dev.tegula.KeyRange;
import dev.tegula.Keyspace;
import dev.tegula.Options;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tegula scan}. */
@Command(
    name = "scan",
    description = "Prints keys and values, one tab-separated pair on each line.")
public final class ScanCommand extends StoreCommand {
  @Option(names = "--from", paramLabel = "KEY", description = "The start of the range, inclusive.")
  private @Nullable String from;

  @Option(names = "--to", paramLabel = "KEY", description = "The end of the range, exclusive.")
  private @Nullable String to;

  @Option(
      names = "--prefix",
      paramLabel = "KEY",
      description = "Print only the keys with this prefix.")
  private @Nullable String prefix;

  @Option(names = "--reverse", description = "Scan in descending key order.")
  private boolean reverse;

  @Option(names = "--limit", paramLabel = "N", description = "Print at most N entries.")
  private long limit = Long.MAX_VALUE;

  @Option(names = "--keys", description = "Leave out the values.")
  private boolean keysOnly;

  @Mixin private ByteFormat format = new ByteFormat();

  @Mixin private KeyspaceOption keyspace = new KeyspaceOption();

  /** Creates the command, for picocli to fill in. */
  public ScanCommand() {}

  @Override
  void run(Path path, Options options, PrintWriter unused) throws IOException {
    KeyRange range = range();
    checkArgument(limit >= 0, "--limit must not be negative.");
    try (Selection selected = keyspace.openToRead(path, options);
        Cursor cursor = open(selected.keyspace(), range);
        Writer out = StandardOutput.open()) {
      for (long row = 0; row < limit && cursor.next(); row++) {
        out.write(format.show(cursor.key()));
        out.write(keysOnly ? "\n" : "\t" + format.show(cursor.value()) + "\n");
      }
    }
  }

  private KeyRange range() {
    if (prefix != null) {
      checkArgument(from == null && to == null, "Give --prefix, or --from and --to, but not both.");
      return KeyRange.prefix(format.parse(prefix, "--prefix"));
    }
    byte[] first = from == null ? new byte[0] : format.parse(from, "--from");
    return to == null ? KeyRange.atLeast(first) : KeyRange.between(first, format.parse(to, "--to"));
  }

  private Cursor open(Keyspace source, KeyRange range) {
    if (source.isOrdered()) {
      return reverse ? source.scanReverse(range) : source.scan(range);
    }
    checkArgument(
        !reverse && range.equals(KeyRange.all()),
        "This %s keeps no key order, so it can only be scanned whole, and forwards.",
        source.name().isEmpty() ? "store" : "keyspace");
    return source.scanUnordered();
  }
}
