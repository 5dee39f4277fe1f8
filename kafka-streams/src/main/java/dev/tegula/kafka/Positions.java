package dev.tegula.kafka;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;

/** Stores and compares positions: the offsets of the input records that a store reflects. */
final class Positions {
  static final byte[] KEY = {0, 'P'};

  private Positions() {}

  static byte[] encode(Position position) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    for (String topic : position.getTopics()) {
      position
          .getPartitionPositions(topic)
          .forEach(
              (partition, offset) -> {
                out.writeBoolean(true);
                out.writeUTF(topic);
                out.writeInt(partition);
                out.writeLong(offset);
              });
    }
    out.writeBoolean(false);
    return out.toByteArray();
  }

  static Position decode(byte[] bytes) {
    Position position = Position.emptyPosition();
    for (ByteArrayDataInput in = ByteStreams.newDataInput(bytes); in.readBoolean(); ) {
      position.withComponent(in.readUTF(), in.readInt(), in.readLong());
    }
    return position;
  }

  /** Returns whether a position has reached a bound, in every topic that bounds its partition. */
  static boolean reaches(Position position, PositionBound bound, int partition) {
    for (String topic : bound.position().getTopics()) {
      Long wanted = bound.position().getPartitionPositions(topic).get(partition);
      Long reached = position.getPartitionPositions(topic).get(partition);
      if (wanted != null && (reached == null || reached < wanted)) {
        return false;
      }
    }
    return true;
  }
}
