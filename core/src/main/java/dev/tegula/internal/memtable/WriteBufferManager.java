package dev.tegula.internal.memtable;

import dev.tegula.internal.util.DirectLimit;
import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Keeps the unflushed memtables of any number of stores within one size. Thread-safe, and it holds
 * no lock while it calls a store.
 *
 * <p>When active memtables hold three quarters of the limit, the oldest are flushed, so each
 * store's share follows its rate of writes. At the limit, writers stall for as long as some store
 * has a flush that can finish.
 */
public final class WriteBufferManager {
  /**
   * A store, as the manager sees it.
   *
   * @param trySeal queues the active memtable for flushing, unless that means waiting for its
   *     writer
   * @param canFlush says, with no lock, whether its sealed memtables can be flushed
   * @param wake makes a stalled writer check again
   */
  public record Member(Runnable trySeal, BooleanSupplier canFlush, Runnable wake) {}

  /**
   * The manager of all stores that have no budget. It leaves a quarter of direct memory for other
   * uses.
   */
  public static final WriteBufferManager PROCESS =
      new WriteBufferManager(DirectLimit.BYTES - DirectLimit.BYTES / 4);

  private final long limit;
  private final Set<Account> accounts = ConcurrentHashMap.newKeySet();
  private final AtomicLong used = new AtomicLong();

  private final AtomicLong memtablesBegun = new AtomicLong();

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
    private volatile long activeSince;
    private long lastSealed;
    private volatile boolean asked;
    private volatile boolean waiting;

    private Account(Member member) {
      this.member = member;
    }

    /** Returns the size at which a memtable should count as full. */
    public long largestMemtable() {
      return limit / 2;
    }

    /**
     * Returns the size that a memtable can expect to reach: an equal share among the stores that
     * hold memory, or more if this store's last memtable shows that it is busier than they are.
     */
    public long likelyMemtable() {
      long others = accounts.stream().filter(each -> each != this && each.active > 0).count();
      return Math.max(limit / (others + 1), 2 * lastSealed);
    }

    /** Notes the memory of the active memtable, and returns whether that has grown. */
    public boolean charge(long bytes) {
      long growth = bytes - active;
      if (growth != 0) {
        activeSince = active == 0 ? memtablesBegun.incrementAndGet() : activeSince;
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
      lastSealed = bytes;
      active = 0;
      asked = false;
      return () -> release(bytes);
    }

    private void release(long bytes) {
      sealed.addAndGet(-bytes);
      used.addAndGet(-bytes);
      accounts.stream().filter(each -> each.waiting).forEach(each -> each.member.wake.run());
    }

    /** Requests flushes until the remaining active memtables no longer hold too much. */
    public void relieve() {
      long total = accounts.stream().mapToLong(Account::unasked).sum();
      long target = limit - limit / 4;
      if (isSpent() && !isDraining()) {
        target = Math.min(target, total - 1); // No flush is under way, so at least one is needed.
      }
      while (total > target) {
        Account oldest =
            accounts.stream()
                .filter(each -> each.unasked() > 0)
                .min(Comparator.comparingLong(each -> each.activeSince))
                .orElse(null);
        if (oldest == null) {
          break;
        }
        total -= oldest.unasked();
        oldest.asked = true;
      }
      sealAsked();
    }

    /** Requests a flush of every store's memtable, since direct memory has run out. */
    public void relieveAll() {
      accounts.stream().filter(each -> each.active > 0).forEach(each -> each.asked = true);
      sealAsked();
    }

    private void sealAsked() {
      for (Account each : accounts) {
        if (each.asked && each != this) {
          each.member.trySeal.run();
        }
      }
    }

    private long unasked() {
      return asked ? 0 : active;
    }

    public boolean isSpent() {
      return used.get() >= limit;
    }

    /** Returns whether any store has a flush pending that will free memory. */
    public boolean isDraining() {
      return accounts.stream()
          .anyMatch(each -> each.sealed.get() > 0 && each.member.canFlush.getAsBoolean());
    }

    /** Runs a writer's stall, during which the store is woken whenever memory is freed. */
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
