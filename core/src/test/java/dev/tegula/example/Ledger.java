package dev.tegula.example;

import dev.tegula.Codec;
import dev.tegula.Durability;
import dev.tegula.KeyRange;
import dev.tegula.Options;
import dev.tegula.Store;
import dev.tegula.Transaction;
import dev.tegula.TupleCodec;
import dev.tegula.TypedStore;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;

/** A small bank on the public API: accounts, each customer's history, counters and logins. */
public final class Ledger implements AutoCloseable {
  /** One line of a customer's statement. The id tells apart the lines of one instant. */
  public record Line(Instant time, UUID id, long amount) {}

  private static final TupleCodec BY_CUSTOMER_AND_TIME =
      Codec.tuple(Codec.strings(), Codec.instants(), Codec.uuids());

  private final InstantSource clock;
  private final Store store;
  private final TypedStore<String, Long> balances;
  private final TypedStore<List<Object>, Long> history;
  private final TypedStore<UUID, Long> requests;
  private final TypedStore<String, Long> counters;
  private final TypedStore<UUID, String> logins;

  public Ledger(Path path, InstantSource clock) {
    this.clock = clock;
    store = Store.open(path, Options.builder().clock(clock).build());
    balances = store.keyspace("balances").typed(Codec.strings(), Codec.longs());
    history = store.keyspace("history").typed(BY_CUSTOMER_AND_TIME, Codec.longs());
    requests = store.keyspace("requests").typed(Codec.uuids(), Codec.longs());
    logins = store.keyspace("logins").typed(Codec.uuids(), Codec.strings());
    Options summing = Options.from(Map.of("merger", "sum"));
    counters = store.keyspace("counters", summing).typed(Codec.strings(), Codec.longs());
  }

  /** Returns false if the customer has an account already. */
  public boolean openAccount(String customer, long deposit) {
    return balances.compareAndSet(customer, null, deposit);
  }

  /** Moves money, once for each request, and returns what the payer has left. */
  public long transfer(UUID request, String from, String to, long amount) {
    if (amount <= 0 || from.equals(to)) {
      throw new IllegalArgumentException("A transfer needs a positive amount and two accounts.");
    }
    return store
        .withDurability(Durability.SYNC)
        .transact(
            tx -> {
              Long answered = tx.in(requests).get(request);
              if (answered != null) {
                return answered;
              }
              long left = post(tx, request, from, -amount);
              post(tx, request, to, amount);
              tx.in(counters).merge("transferred", amount);
              tx.in(requests).put(request, left, Duration.ofDays(1));
              return left;
            });
  }

  private long post(Transaction tx, UUID request, String customer, long amount) {
    Long balance = tx.in(balances).get(customer);
    if (balance == null || Math.addExact(balance, amount) < 0) {
      throw new IllegalStateException(customer + " has no account, or too little in it.");
    }
    tx.in(balances).put(customer, balance + amount);
    tx.in(history).put(List.of(customer, clock.instant(), request), amount);
    return balance + amount;
  }

  public Optional<Long> balance(String customer) {
    return Optional.ofNullable(balances.get(customer));
  }

  public long transferred() {
    return Objects.requireNonNullElse(counters.get("transferred"), 0L);
  }

  /** Returns a customer's newest lines, newest first. */
  public List<Line> firstPage(String customer, int size) {
    return page(BY_CUSTOMER_AND_TIME.prefix(customer), size);
  }

  /** Returns the lines before the last one of another page. */
  public List<Line> nextPage(String customer, Line last, int size) {
    return page(
        BY_CUSTOMER_AND_TIME.between(List.of(customer), List.of(customer, last.time, last.id)),
        size);
  }

  private List<Line> page(KeyRange range, int size) {
    try (var lines = history.streamReverse(range)) {
      return lines
          .limit(size)
          .map(
              line ->
                  new Line(
                      (Instant) line.getKey().get(1), (UUID) line.getKey().get(2), line.getValue()))
          .toList();
    }
  }

  /** Returns a token that is good for half an hour. */
  public UUID logIn(String customer) {
    UUID token = UUID.randomUUID();
    logins.put(token, customer, Duration.ofMinutes(30));
    return token;
  }

  public Optional<String> customerOf(UUID token) {
    return Optional.ofNullable(logins.get(token));
  }

  @Override
  public void close() {
    store.close();
  }
}
