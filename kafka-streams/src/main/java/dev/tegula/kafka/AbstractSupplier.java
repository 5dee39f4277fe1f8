package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import org.apache.kafka.streams.DslStoreFormat;

/**
 * The base of the store suppliers. Streams detects the format of a supplier and of its stores from
 * marker interfaces, so each format needs a subclass.
 */
abstract class AbstractSupplier {
  final DslStoreFormat format;
  private final String name;

  AbstractSupplier(String name, DslStoreFormat format) {
    checkArgument(
        requireNonNull(name, "name").matches("[^/\\\\\\x00]+") && !name.matches("\\.\\.?"),
        "The store name '%s' cannot be that of a directory.",
        name);
    this.name = name;
    this.format = requireNonNull(format, "format");
  }

  public final String name() {
    return name;
  }
}
