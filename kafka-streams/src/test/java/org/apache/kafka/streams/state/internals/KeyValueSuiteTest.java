package org.apache.kafka.streams.state.internals;

import dev.tegula.kafka.TegulaStores;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** Kafka's own suite for key-value stores. The suites' hooks are private to this package. */
class KeyValueSuiteTest extends AbstractKeyValueStoreTest {
  @Override
  @SuppressWarnings("unchecked")
  protected <K, V> KeyValueStore<K, V> createKeyValueStore(StateStoreContext context) {
    KeyValueStore<K, V> built =
        Stores.keyValueStoreBuilder(
                TegulaStores.plainKeyValue("my-store"),
                (Serde<K>) context.keySerde(),
                (Serde<V>) context.valueSerde())
            .build();
    built.init(context, built);
    return built;
  }
}
