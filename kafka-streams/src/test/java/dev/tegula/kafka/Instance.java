package dev.tegula.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.CloseOptions.GroupMembershipOperation;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/** A running instance of an application whose topology is {@link EveryStore}. */
final class Instance implements AutoCloseable {
  /** An application, whose topics are named after it. */
  record Application(String broker, boolean tegula, String format, String guarantee) {
    /** The guarantee that stands for exactly-once with transactional stores. */
    static final String TRANSACTIONAL = "transactional";

    String id() {
      return (tegula ? "tegula-" : "rocksdb-") + format + "-" + guarantee;
    }

    String input() {
      return id() + "-in";
    }

    String output() {
      return id() + "-out";
    }
  }

  /** How many records each store has restored. A store that has restored none is absent. */
  final Map<String, Long> restored = new ConcurrentHashMap<>();

  private final KafkaStreams streams;
  private volatile Throwable failure;

  Instance(Application application, Path folder) {
    this(application, folder, Map.of(), value -> {});
  }

  private Instance(
      Application application, Path folder, Map<String, ?> overrides, Consumer<String> last) {
    Properties properties =
        Drivers.properties(folder, application.tegula ? TegulaStores.class : Drivers.ROCKSDB);
    properties.put("application.id", application.id());
    properties.put("bootstrap.servers", application.broker);
    properties.put("group.instance.id", folder.getFileName().toString());
    properties.put("dsl.store.format", application.format);
    boolean transactional = application.guarantee.equals(Application.TRANSACTIONAL);
    properties.put(
        "processing.guarantee", transactional ? "exactly_once_v2" : application.guarantee);
    properties.put("enable.transactional.statestores", transactional && application.tegula);
    properties.put("num.standby.replicas", 1);
    properties.put("acceptable.recovery.lag", 0);
    properties.put("statestore.cache.max.bytes", 0);
    properties.put("commit.interval.ms", 100);
    properties.put("heartbeat.interval.ms", 200);
    properties.put("fetch.max.wait.ms", 100);
    properties.putAll(overrides);
    streams =
        new KafkaStreams(
            EveryStore.topology(
                application.input(), application.output(), application.tegula, last),
            properties);
    streams.setUncaughtExceptionHandler(
        thrown -> {
          failure = thrown;
          return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
    streams.setGlobalStateRestoreListener(
        new RestoredRecords((store, count) -> restored.merge(store, count, Long::sum)));
    streams.start();
  }

  /**
   * Runs on Tegula until it is killed. Given a fifth argument, it never commits, and halts once
   * every store has seen a record with that value.
   */
  public static void main(String[] arguments) {
    boolean halts = arguments.length > 4;
    new Instance(
        new Application(arguments[0], true, arguments[1], arguments[2]),
        Path.of(arguments[3]),
        halts
            ? Map.of("commit.interval.ms", 600_000, "producer.transaction.timeout.ms", 600_000)
            : Map.of(),
        value -> {
          if (halts && value.equals(arguments[4])) {
            Runtime.getRuntime().halt(0);
          }
        });
  }

  /** Waits for a condition, and fails if the instance does. */
  void await(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      if (failure != null) {
        throw new AssertionError("The instance failed.", failure);
      }
      Thread.sleep(20);
    }
  }

  /** Returns whether this instance has a standby task that has read from every changelog. */
  boolean isStandingBy() {
    return streams.state() == KafkaStreams.State.RUNNING
        && streams.metadataForLocalThreads().stream()
            .anyMatch(thread -> !thread.standbyTasks().isEmpty())
        && streams.allLocalStorePartitionLags().values().stream()
            .allMatch(lags -> lags.get(0).currentOffsetPosition() > 0);
  }

  List<String> globalTable() {
    return Drivers.drain(
        streams
            .store(
                StoreQueryParameters.fromNameAndType(
                    EveryStore.GLOBAL, QueryableStoreTypes.timestampedKeyValueStore()))
            .all());
  }

  /** Stops and leaves the group, so that another instance takes over at once. */
  void leave() {
    streams.close(CloseOptions.groupMembershipOperation(GroupMembershipOperation.LEAVE_GROUP));
  }

  @Override
  public void close() {
    assertThat(streams.close(Duration.ofMinutes(1))).as("closed in time").isTrue();
  }
}
