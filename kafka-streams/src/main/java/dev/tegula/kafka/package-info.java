/** State stores for Kafka Streams. Start at {@link dev.tegula.kafka.TegulaStores}. */
@NullMarked
package dev.tegula.kafka;

import org.jspecify.annotations.NullMarked;
