package dev.tegula.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tegula.testing.ManualClock;
import dev.tegula.testing.Threads;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LedgerTest {
  private final ManualClock clock = new ManualClock();
  @TempDir Path folder;

  @Test
  void concurrentTransfersKeepTheTotalAndMatchTheHistory() {
    List<String> customers = List.of("ada", "adam", "grace");
    AtomicLong moved = new AtomicLong();
    try (Ledger ledger = new Ledger(folder, clock)) {
      customers.forEach(customer -> assertThat(ledger.openAccount(customer, 10_000)).isTrue());
      Threads.race(
          3,
          thread -> {
            for (int amount = 1; amount <= 40; amount++) {
              ledger.transfer(
                  UUID.randomUUID(),
                  customers.get(thread),
                  customers.get((thread + 1 + amount % 2) % 3),
                  amount + thread);
              moved.addAndGet(amount + thread);
            }
          });
    }
    try (Ledger ledger = new Ledger(folder, clock)) {
      assertThat(ledger.transferred()).isEqualTo(moved.get());
      assertThat(customers.stream().mapToLong(each -> ledger.balance(each).orElseThrow()).sum())
          .isEqualTo(30_000);
      for (String customer : customers) {
        assertThat(ledger.balance(customer))
            .contains(
                10_000
                    + ledger.firstPage(customer, 1000).stream()
                        .mapToLong(Ledger.Line::amount)
                        .sum());
      }
    }
  }

  @Test
  void aRepeatedOrRefusedRequestMovesNothing() {
    UUID request = UUID.randomUUID();
    try (Ledger ledger = new Ledger(folder, clock)) {
      ledger.openAccount("ada", 10);
      ledger.openAccount("grace", 0);
      assertThat(ledger.transfer(request, "ada", "grace", 4)).isEqualTo(6);
      assertThat(ledger.transfer(request, "ada", "grace", 4)).isEqualTo(6);
      assertThatIllegalStateException()
          .isThrownBy(() -> ledger.transfer(UUID.randomUUID(), "ada", "nobody", 1));
      assertThat(ledger.openAccount("ada", 99)).isFalse();
      assertThat(ledger.balance("ada")).contains(6L);
    }
  }

  @Test
  void pagesGoBackInTime() {
    try (Ledger ledger = new Ledger(folder, clock)) {
      ledger.openAccount("ada", 100);
      ledger.openAccount("grace", 0);
      for (long amount = 1; amount <= 5; amount++) {
        ledger.transfer(UUID.randomUUID(), "ada", "grace", amount);
        clock.advance(Duration.ofSeconds(1));
      }
      List<Ledger.Line> first = ledger.firstPage("grace", 3);
      assertThat(first).extracting(Ledger.Line::amount).containsExactly(5L, 4L, 3L);
      assertThat(ledger.nextPage("grace", first.get(2), 3))
          .extracting(Ledger.Line::amount)
          .containsExactly(2L, 1L);
    }
  }

  @Test
  void aLoginExpires() {
    try (Ledger ledger = new Ledger(folder, clock)) {
      UUID token = ledger.logIn("ada");
      assertThat(ledger.customerOf(token)).contains("ada");
      clock.advance(Duration.ofMinutes(30));
      assertThat(ledger.customerOf(token)).isEmpty();
    }
  }
}
