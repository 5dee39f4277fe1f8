package dev.tegula.kafka;

import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.processor.StateStore;

/**
 * What the Kafka Streams on the class path offers. It is probed rather than read from the version,
 * because vendors number their releases differently and patch releases have gained features.
 */
final class KafkaFeatures {
  /** Whether stores may keep their own changelog offsets, as they may from 4.3. */
  static final boolean STORE_OFFSETS = storesHave("managesOffsets");

  /** Whether {@code enable.transactional.statestores} has an effect, as it does from 4.4. */
  static final boolean TRANSACTIONS = storesHave("approximateNumUncommittedBytes");

  /** Whether {@code DslStoreFormat} and the format with headers exist, as they do from 4.3. */
  static final boolean FORMATS = hasClass("DslStoreFormat");

  /** Whether a store can tell Streams its retention, so that a restore skips what has expired. */
  static final boolean RETENTION = hasClass("state.internals.WithRetentionPeriod");

  /** This class is new in 3.9. */
  private static final boolean SUPPORTED = hasClass("errors.ProcessingExceptionHandler");

  private KafkaFeatures() {}

  static void requireSupported() {
    if (!SUPPORTED) {
      throw new ConfigException(
          "Tegula's stores need Kafka Streams 3.9 or later, and the one on the class path is older.");
    }
  }

  private static boolean storesHave(String method) {
    return Stream.of(StateStore.class.getMethods()).anyMatch(each -> each.getName().equals(method));
  }

  private static boolean hasClass(String name) {
    try {
      Class.forName("org.apache.kafka.streams." + name, false, StateStore.class.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
