package dev.tegula.kafka;

import java.util.function.ObjLongConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.StateRestoreListener;

/** Reports each restored batch that has records, with the name of its store. */
record RestoredRecords(ObjLongConsumer<String> batches) implements StateRestoreListener {
  @Override
  public void onRestoreStart(TopicPartition partition, String store, long from, long to) {}

  @Override
  public void onBatchRestored(TopicPartition partition, String store, long to, long count) {
    if (count > 0) {
      batches.accept(store, count);
    }
  }

  @Override
  public void onRestoreEnd(TopicPartition partition, String store, long total) {}
}
