package dev.tegula.kafka;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/**
 * The changelog offsets of a store's last commit, as they are stored beside its entries.
 *
 * @param clean whether the store was closed with no uncommitted writes
 */
record Checkpoint(Map<TopicPartition, Long> offsets, boolean clean) {
  static final byte[] KEY = {0, 'O'};

  byte[] encode() {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeBoolean(clean);
    out.writeInt(offsets.size());
    offsets.forEach(
        (partition, offset) -> {
          out.writeUTF(partition.topic());
          out.writeInt(partition.partition());
          out.writeLong(offset);
        });
    return out.toByteArray();
  }

  static Checkpoint decode(byte[] bytes) {
    ByteArrayDataInput in = ByteStreams.newDataInput(bytes);
    boolean clean = in.readBoolean();
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      offsets.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
    }
    return new Checkpoint(offsets, clean);
  }
}
