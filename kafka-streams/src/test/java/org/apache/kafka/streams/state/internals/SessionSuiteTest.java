package org.apache.kafka.streams.state.internals;

import dev.tegula.kafka.TegulaStores;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;

/** Kafka's own suite for session stores. */
class SessionSuiteTest extends AbstractSessionBytesStoreTest {
  /** Some tests open a second store while the first is still open. */
  private int stores;

  /**
   * The suite expects the same as of this kind, which has segments and finds sessions by their
   * ends.
   */
  @Override
  StoreType storeType() {
    return StoreType.RocksDBTimeOrderedSessionStoreWithIndex;
  }

  @Override
  <K, V> SessionStore<K, V> buildSessionStore(long retention, Serde<K> keys, Serde<V> values) {
    return Stores.sessionStoreBuilder(
            TegulaStores.plainSession("sessions" + stores++, Duration.ofMillis(retention)),
            keys,
            values)
        .build();
  }
}
