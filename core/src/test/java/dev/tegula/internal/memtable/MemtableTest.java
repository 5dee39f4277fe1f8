package dev.tegula.internal.memtable;

import static dev.tegula.testing.Data.decode;
import static dev.tegula.testing.Data.encode;
import static dev.tegula.testing.Data.key;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.entry.Batch;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.testing.Threads;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemtableTest {
  /** A capacity of one gives one hash bucket, so that gets fall back on the skip list. */
  @ParameterizedTest
  @ValueSource(longs = {1, 1 << 20})
  void writersThatRaceForTheSameKeysLoseNoVersion(long capacity) {
    int threads = 4;
    int keys = 20_000;
    try (Memtable memtable = new Memtable(capacity)) {
      int[] staged = new int[threads * keys];
      for (int i = 0; i < staged.length; i++) {
        Batch batch = new Batch();
        batch.add(key(i / threads * 7919L % keys), encode(i + 1));
        staged[i] = memtable.stage(batch, i + 1, Memtable.NO_THRESHOLD);
      }

      Threads.race(
          threads,
          thread -> {
            for (int i = thread; i < staged.length; i += threads) {
              memtable.link(staged[i], 0);
              Lookup lookup = new Lookup(key(i / threads * 7919L % keys), i + 1);
              memtable.get(lookup);
              assertThat(decode(lookup.value)).isEqualTo(i + 1);
            }
          });

      EntryCursor cursor = memtable.allVersions();
      int seen = 0;
      for (Entry entry = cursor.seek(null); entry != null; entry = cursor.next(), seen++) {
        assertThat(entry.copyKey()).isEqualTo(key(seen / threads));
        assertThat((entry.sequence - 1) % threads).isEqualTo(threads - 1 - seen % threads);
      }
      assertThat(seen).isEqualTo(staged.length);
    }
  }
}
