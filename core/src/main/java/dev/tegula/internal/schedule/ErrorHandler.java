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
import org.jspecify.annotations.Nullable;

/**
 * Decides whether the store accepts writes, and tells writers of background failures.
 *
 * <p>While a background activity is failing, writes throw its exception. At least one write throws
 * it even if a retry has succeeded meanwhile, so no failure goes unseen.
 *
 * <p>Thread-safe. The monitor guards the failures, and a healthy store's writers never take it.
 */
public final class ErrorHandler {
  public final FatalError fatalError;
  private final String location;
  private final boolean readOnly;
  private final LongAdder failureCount;
  private final Map<Object, Throwable> failing = new LinkedHashMap<>();
  private @Nullable Throwable unreported;
  private volatile boolean anyFailure;
  private volatile boolean closing;

  public ErrorHandler(
      FatalError fatalError, String location, boolean readOnly, LongAdder failureCount) {
    this.fatalError = fatalError;
    this.location = location;
    this.readOnly = readOnly;
    this.failureCount = failureCount;
  }

  /** Records that a source of work is failing. Only the first failure in a row logs an error. */
  void report(Object source, String activity, Throwable failure) {
    boolean first;
    synchronized (this) {
      first = failing.put(source, failure) == null;
      unreported = first ? failure : unreported;
      anyFailure = true;
    }
    failureCount.increment();
    Diagnostics.log(
        first ? ERROR : DEBUG,
        "A " + activity + " in " + location + " failed, and will be tried again.",
        failure);
  }

  synchronized void clear(Object source) {
    failing.remove(source);
    anyFailure = unreported != null || !failing.isEmpty();
  }

  boolean hasFailure() {
    return anyFailure;
  }

  /** Returns the failure that a writer should throw, if there is one. */
  synchronized Optional<Throwable> takeFailure() {
    Optional<Throwable> past = Optional.ofNullable(unreported);
    unreported = null;
    anyFailure = !failing.isEmpty();
    return failing.values().stream().findFirst().or(() -> past);
  }

  /** Throws if the store is closing, is read-only, or has had a fatal error. */
  public void checkWritable() {
    if (closing) {
      throw ClosedErrors.store();
    }
    if (readOnly) {
      throw new IllegalStateException(
          "The store is open only for reading. Unset read.only to change it.");
    }
    fatalError.check();
  }

  /** Returns whether a memtable that is sealed now can be expected to be flushed. */
  public boolean isHealthy() {
    return !readOnly && !anyFailure && !fatalError.isSet();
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
