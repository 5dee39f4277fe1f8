package dev.tegula.zoned.store;

import static dev.tegula.testing.Data.key;
import static dev.tegula.testing.Data.value;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.Options;
import dev.tegula.Stats;
import dev.tegula.Store;
import dev.tegula.testing.Data;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CleaningEventTest {
  @Test
  void theFlightRecorderSeesCleaning(@TempDir Path folder) throws IOException {
    Options options =
        Data.tiny(
            "storage",
            "emulated-zones",
            "zone.size",
            "128K",
            "zone.count",
            "64",
            "zone.placement",
            "mixed",
            "zone.gc.free",
            "99",
            "durability",
            "buffered");
    long cleaned;
    try (Recording recording = new Recording()) {
      recording.start();
      try (Store store = Store.open(folder.resolve("store"), options)) {
        IntStream.range(0, 4000).forEach(n -> store.put(key(n * 7919L % 4000), value(n, 200)));
        store.awaitIdle();
        cleaned = store.stats().bytesWritten(Stats.Cause.CLEANING);
      }
      recording.dump(folder.resolve("events.jfr"));
    }
    assertThat(
            RecordingFile.readAllEvents(folder.resolve("events.jfr")).stream()
                .filter(event -> event.getEventType().getName().equals("dev.tegula.Cleaning"))
                .mapToLong(event -> event.getLong("bytes"))
                .sum())
        .isPositive()
        .isGreaterThanOrEqualTo(cleaned);
  }
}
