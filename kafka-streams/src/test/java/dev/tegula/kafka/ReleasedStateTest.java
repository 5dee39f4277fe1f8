package dev.tegula.kafka;

import static dev.tegula.kafka.Drivers.drain;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.testing.Folders;
import dev.tegula.testing.NoLeaks;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** Opens the state that release 0.2 wrote, which has layout 2. Those files may never change. */
@ExtendWith(NoLeaks.class)
class ReleasedStateTest {
  private static final TopicPartition LOG = new TopicPartition("log", 3);
  private static final Duration MINUTE = Duration.ofMinutes(1);
  private static final Bytes KEY = Bytes.wrap(new byte[] {'k'});

  private record State(
      KeyValueStore<Bytes, byte[]> values,
      WindowStore<Bytes, byte[]> windows,
      SessionStore<Bytes, byte[]> sessions)
      implements AutoCloseable {
    static State in(Path directory) {
      Task task = new Task(directory);
      task.configs.put("processing.guarantee", "exactly_once_v2");
      task.offset = 41;
      return new State(
          task.init(TegulaStores.plainKeyValue("values").get()),
          task.init(TegulaStores.plainWindow("windows", MINUTE, MINUTE, false).get()),
          task.init(TegulaStores.plainSession("sessions", MINUTE).get()));
    }

    List<StateStore> all() {
      return List.of(values, windows, sessions);
    }

    @Override
    public void close() {
      all().forEach(StateStore::close);
    }
  }

  @Test
  void opensWithItsEntriesOffsetsAndPositions(@TempDir Path folder) throws IOException {
    try (State state = State.in(Folders.copy(Path.of("src/test/resources/released/0.2"), folder))) {
      for (StateStore store : state.all()) {
        assertThat(store.committedOffset(LOG)).isEqualTo(7);
        assertThat(store.getPosition().getPartitionPositions("in")).containsEntry(3, 41L);
      }
      assertThat(drain(state.values.all())).containsExactly("k=1");
      assertThat(drain(state.windows.all())).containsExactly("[k@5/60005]=2");
      assertThat(drain(state.sessions.fetch(KEY))).containsExactly("[k@5/9]=3");
    }
  }

  /** Writes this version's state to a new folder. */
  public static void main(String[] arguments) {
    try (State state = State.in(Path.of(arguments[0]))) {
      state.values.put(KEY, new byte[] {'1'});
      state.windows.put(KEY, new byte[] {'2'}, 5);
      state.sessions.put(new Windowed<>(KEY, new SessionWindow(5, 9)), new byte[] {'3'});
      state.all().forEach(store -> store.commit(Map.of(LOG, 7L)));
    }
  }
}
