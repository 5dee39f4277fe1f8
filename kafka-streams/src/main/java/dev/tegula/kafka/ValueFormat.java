package dev.tegula.kafka;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.streams.DslStoreFormat;

/**
 * What Streams puts in front of a value. It mirrors {@code DslStoreFormat}, which is new in Kafka
 * 4.3. The names are stored.
 */
enum ValueFormat {
  PLAIN,
  TIMESTAMPED,
  HEADERS;

  static ValueFormat of(DslStoreFormat format) {
    return valueOf(requireNonNull(format, "format").name());
  }

  static ValueFormat timestampedIf(boolean timestamped) {
    return timestamped ? TIMESTAMPED : PLAIN;
  }
}
