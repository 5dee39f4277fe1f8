/** State stores for Kafka Streams. {@link dev.tegula.kafka.TegulaStores} is the way in. */
@NullMarked
package dev.tegula.kafka;

import org.jspecify.annotations.NullMarked;
