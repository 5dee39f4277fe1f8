package dev.tegula.kafka;

import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.internals.metrics.StreamsMetricsImpl;
import org.apache.kafka.streams.processor.internals.metrics.TaskMetrics;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** The warning and the metric that Kafka's own stores give, and on which users' alerts depend. */
final class KafkaReports {
  private KafkaReports() {}

  /**
   * Returns whether {@code from} is after {@code to}, which makes the range empty. In that case it
   * also triggers the warning that Kafka's own stores log.
   */
  static boolean warnIfReversed(@Nullable Bytes from, @Nullable Bytes to) {
    boolean reversed = from != null && to != null && from.compareTo(to) > 0;
    if (reversed) {
      Stores.inMemoryKeyValueStore("reversed").get().range(from, to).close();
    }
    return reversed;
  }

  /**
   * Counts a write to an expired segment in the task's {@code dropped-records}. Kafka has no public
   * way to reach it.
   */
  static void countDropped(StateStoreContext context) {
    if (context.metrics() instanceof StreamsMetricsImpl metrics) {
      TaskMetrics.droppedRecordsSensor(
              Thread.currentThread().getName(), context.taskId().toString(), metrics)
          .record();
    }
  }
}
