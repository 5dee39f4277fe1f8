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
 * @param clean whether the entries include no uncommitted write
 * @param inFile whether they were last written under a Kafka before 4.3, which keeps the offsets in
 *     its own file
 */
record Checkpoint(Map<TopicPartition, Long> offsets, boolean clean, boolean inFile) {
  private static final int CLEAN = 1;
  private static final int IN_FILE = 2;

  static final byte[] KEY = {0, 'O'};

  byte[] encode() {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeByte((clean ? CLEAN : 0) | (inFile ? IN_FILE : 0));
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
    int flags = in.readByte();
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (int left = in.readInt(); left > 0; left--) {
      offsets.put(new TopicPartition(in.readUTF(), in.readInt()), in.readLong());
    }
    return new Checkpoint(offsets, (flags & CLEAN) != 0, (flags & IN_FILE) != 0);
  }
}
