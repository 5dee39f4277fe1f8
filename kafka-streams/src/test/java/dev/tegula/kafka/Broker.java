package dev.tegula.kafka;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A real Kafka broker of one node, in a process of its own, that listens only on loopback. */
final class Broker implements AutoCloseable {

  final String address;
  private final Child process;

  Broker(Path folder) throws IOException, InterruptedException {
    Path settings = folder.resolve("broker.properties");
    try (ServerSocket clients = freePort();
        ServerSocket controller = freePort()) {
      address = "127.0.0.1:" + clients.getLocalPort();
      String logs = folder.resolve("broker").toString().replace('\\', '/');
      Files.writeString(
          settings,
          String.format(
              Locale.ROOT,
              """
      process.roles=broker,controller
      node.id=1
      controller.listener.names=CONTROLLER
      listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
      advertised.listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
      controller.quorum.voters=1@127.0.0.1:%2$d
      log.dirs=%3$s
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      transaction.state.log.num.partitions=1
      transaction.abort.timed.out.transaction.cleanup.interval.ms=500
      group.initial.rebalance.delay.ms=0
      group.min.session.timeout.ms=1000
      log.cleaner.enable=false
      """,
              clients.getLocalPort(),
              controller.getLocalPort(),
              logs));
    }
    try (Child format =
        new Child(
            "kafka.tools.StorageTool", "format", "-t", "tegula-test-cluster-0A", "-c", settings)) {
      format.awaitSuccess();
    }
    process = new Child("kafka.Kafka", settings);
  }

  private static ServerSocket freePort() throws IOException {
    return new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  }

  /** Creates topics, once the broker is up. */
  void create(int partitions, String... topics) throws Exception {
    try (Admin admin = admin()) {
      admin
          .createTopics(
              Stream.of(topics).map(name -> new NewTopic(name, partitions, (short) 1)).toList())
          .all()
          .get();
    }
  }

  Admin admin() {
    return Admin.create(Map.<String, Object>of("bootstrap.servers", address));
  }

  /**
   * Returns a producer that sends one request at a time. With several, a new partition may refuse
   * the first and accept the second, and the first is then lost (KAFKA-15591).
   */
  KafkaProducer<String, String> producer() {
    return new KafkaProducer<>(
        Map.<String, Object>of(
            "bootstrap.servers", address, "max.in.flight.requests.per.connection", 1),
        new StringSerializer(),
        new StringSerializer());
  }

  @Override
  public void close() {
    process.close();
  }
}
