package dev.tegula.internal.schedule;

import static java.lang.System.Logger.Level.DEBUG;
import static java.lang.System.Logger.Level.ERROR;

import dev.tegula.internal.util.ClosedErrors;
import dev.tegula.internal.util.Diagnostics;
import dev.tegula.internal.util.FatalError;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides whether the store accepts writes, and tells writers of background failures.
 *
 * <p>While a background activity is failing, the writes that it concerns throw its exception: all
 * of them, or those to one keyspace. At least one write throws it even if a retry has succeeded
 * meanwhile, so no failure goes unseen.
 *
 * <p>Thread-safe. The monitor guards the failures, and a healthy store's writers never take it.
 */
public final class ErrorHandler {
  /** The scope of failures that concern every keyspace. */
  static final Object STORE = new Object();

  private record Failure(Object scope, Throwable cause) {}

  public final FatalError fatalError;
  private final String location;
  private final boolean readOnly;
  private final LongAdder failureCount;
  private final Map<Object, Failure> failing = new LinkedHashMap<>();
  private final Map<Object, Failure> unreported = new LinkedHashMap<>();
  private volatile boolean anyFailure;
  private volatile boolean storeFailure;
  private volatile boolean closing;

  public ErrorHandler(
      FatalError fatalError, String location, boolean readOnly, LongAdder failureCount) {
    this.fatalError = fatalError;
    this.location = location;
    this.readOnly = readOnly;
    this.failureCount = failureCount;
  }

  /** Records that a source of work is failing. Only the first failure in a row logs an error. */
  void report(Object source, Object scope, String activity, Throwable cause) {
    Failure failure = new Failure(scope, cause);
    boolean first;
    synchronized (this) {
      first = failing.put(source, failure) == null;
      if (first) {
        unreported.put(scope, failure);
      }
      update();
    }
    failureCount.increment();
    Diagnostics.log(
        first ? ERROR : DEBUG,
        "A " + activity + " in " + location + " failed, and will be tried again.",
        cause);
  }

  synchronized void clear(Object source) {
    if (failing.remove(source) != null) {
      update();
    }
  }

  /** Forgets the failures of jobs that will never run again. */
  synchronized void clearScope(Object scope) {
    failing.values().removeIf(failure -> failure.scope == scope);
    unreported.remove(scope);
    update();
  }

  private void update() {
    anyFailure = true; // In case the heap is too full for the rest.
    storeFailure =
        unreported.containsKey(STORE)
            || failing.values().stream().anyMatch(failure -> failure.scope == STORE);
    anyFailure = !unreported.isEmpty() || !failing.isEmpty();
  }

  public boolean hasFailure() {
    return anyFailure;
  }

  /**
   * Returns the failure that a caller should throw, if there is one in a scope that concerns it.
   */
  synchronized Optional<Throwable> takeFailure(Predicate<Object> concerned) {
    Optional<Failure> found =
        Stream.concat(failing.values().stream(), unreported.values().stream())
            .filter(failure -> concerned.test(failure.scope))
            .findFirst();
    unreported.keySet().removeIf(concerned);
    update();
    return found.map(Failure::cause);
  }

  /** Throws if the store is closing, is read-only, or has had a fatal error. */
  public void checkWritable() {
    if (closing) {
      throw ClosedErrors.store();
    }
    if (readOnly) {
      throw new IllegalStateException(
          "The store is open only for reading. Unset read.only to change it, or use Store.open in place of Store.follow.");
    }
    fatalError.check();
  }

  /** Returns whether a memtable that is sealed now can be expected to be flushed. */
  public boolean isHealthy() {
    return !readOnly && !storeFailure && !fatalError.isSet();
  }

  public boolean isReadOnly() {
    return readOnly;
  }

  void beginClosing() {
    closing = true;
  }

  public boolean isClosing() {
    return closing;
  }
}
