package dev.tegula.internal.memtable;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Keeps the unflushed memtables of any number of stores within one size. Thread-safe, and it holds
 * no lock while it calls a store.
 *
 * <p>Once three quarters are in memtables that are still being written, the largest of those is
 * flushed. Once all is in use, writers wait for as long as some flush can be expected to end.
 */
public final class WriteBufferManager {
  /**
   * A store, as the pool sees it.
   *
   * @param trySeal queues the active memtable for flushing, unless that means waiting for its
   *     writer
   * @param canFlush says, with no lock, whether its sealed memtables are on their way out
   * @param wake has a writer that is waiting look again
   */
  public record Member(Runnable trySeal, BooleanSupplier canFlush, Runnable wake) {}

  private final long limit;
  private final Set<Account> accounts = ConcurrentHashMap.newKeySet();
  private final AtomicLong used = new AtomicLong();

  public WriteBufferManager(long limit) {
    this.limit = limit;
  }

  public long used() {
    return used.get();
  }

  public Account open(Member member) {
    Account account = new Account(member);
    accounts.add(account);
    return account;
  }

  /** One store's share. Only its writer charges and seals. */
  public final class Account implements AutoCloseable {
    private final Member member;
    private final AtomicLong sealed = new AtomicLong();
    private volatile long active;
    private volatile boolean asked;
    private volatile boolean waiting;

    private Account(Member member) {
      this.member = member;
    }

    /** Returns the size at which a memtable should count as full. */
    public long largestMemtable() {
      return limit / 2;
    }

    /** Returns the size that a memtable can expect to reach. */
    public long likelyMemtable() {
      return limit / Math.max(1, accounts.size());
    }

    /** Notes the memory of the active memtable, and returns whether that has grown. */
    public boolean charge(long bytes) {
      long growth = bytes - active;
      if (growth != 0) {
        active = bytes;
        used.addAndGet(growth);
      }
      return growth > 0;
    }

    /** Returns whether the active memtable should be sealed at the next write. */
    public boolean isAsked() {
      return asked;
    }

    /** Notes that the active memtable is sealed, and returns what to run once it is flushed. */
    public Runnable seal() {
      long bytes = active;
      sealed.addAndGet(bytes);
      active = 0;
      asked = false;
      return () -> release(bytes);
    }

    private void release(long bytes) {
      sealed.addAndGet(-bytes);
      used.addAndGet(-bytes);
      accounts.stream().filter(each -> each.waiting).forEach(each -> each.member.wake.run());
    }

    /** Has the largest memtable flushed, if too much is in active ones. */
    public void relieve() {
      long total = 0;
      Account largest = this;
      long most = 0;
      for (Account each : accounts) {
        long bytes = each.asked ? 0 : each.active;
        total += bytes;
        if (bytes > most) {
          largest = each;
          most = bytes;
        }
      }
      largest.asked |= most > 0 && (total > limit - limit / 4 || (isSpent() && !isDraining()));
      for (Account each : accounts) {
        if (each.asked && each != this) {
          each.member.trySeal.run();
        }
      }
    }

    public boolean isSpent() {
      return used.get() >= limit;
    }

    /** Returns whether any store will give memory back unaided. */
    public boolean isDraining() {
      return accounts.stream()
          .anyMatch(each -> each.sealed.get() > 0 && each.member.canFlush.getAsBoolean());
    }

    /** Runs a wait, which is woken whenever memory is given back. */
    public void whileWaiting(Runnable wait) {
      waiting = true;
      try {
        wait.run();
      } finally {
        waiting = false;
      }
    }

    @Override
    public void close() {
      if (accounts.remove(this)) {
        seal();
        release(sealed.get());
      }
    }
  }
}
