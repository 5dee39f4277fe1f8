package dev.tegula.kafka;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

/** The base of the store suppliers. */
abstract class AbstractSupplier {
  final ValueFormat format;
  private final String name;

  AbstractSupplier(String name, ValueFormat format) {
    KafkaFeatures.requireSupported();
    checkArgument(
        requireNonNull(name, "name").matches("[^/\\\\\\x00]+") && !name.matches("\\.\\.?"),
        "The store name '%s' is not a valid directory name.",
        name);
    this.name = name;
    this.format = format;
  }

  public final String name() {
    return name;
  }
}
