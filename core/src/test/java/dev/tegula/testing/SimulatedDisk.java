package dev.tegula.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tegula.StoreException;
import dev.tegula.spi.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * A directory in memory that can be copied as a crash would leave it, can fail any operation, can
 * run out of space, and notices misuse. Its monitor guards it, its files and its handles.
 */
public final class SimulatedDisk {
  /** What storage can be asked to do. */
  public enum Operation {
    LIST,
    OPEN,
    READ,
    MAP,
    CREATE,
    APPEND,
    FLUSH,
    SYNC,
    RENAME,
    DELETE,
    SYNC_NAMES;

    boolean writes() {
      return compareTo(CREATE) >= 0;
    }
  }

  /** Sees each operation before it happens, and makes it fail by throwing. */
  public interface Observer {
    void before(Operation operation, String name);
  }

  /** A creation, rename or deletion. It is atomic, but any of those not yet synced may be lost. */
  private record Change(String from, String to, SimulatedFile file) {
    void applyTo(Map<String, SimulatedFile> names) {
      if (from != null) {
        names.remove(from, file);
      }
      if (to != null) {
        names.put(to, file);
      }
    }
  }

  private final Map<String, SimulatedFile> names = new TreeMap<>();
  private final Map<String, SimulatedFile> durableNames = new TreeMap<>();
  private final List<Change> unsynced = new ArrayList<>();
  private final List<String> handles = new ArrayList<>();
  private final List<String> misuses = new ArrayList<>();
  private Observer observer = (operation, name) -> {};
  private long capacity = Long.MAX_VALUE;
  private boolean reportsSpace;

  /** Whether Windows' rules for mapped and open files apply. */
  private boolean windows;

  /** What the names in the second directory start with. */
  static final String LOG_DIRECTORY = "log/";

  private final Multiset<SimulatedFile> mapped = HashMultiset.create();
  private final Multiset<SimulatedFile> opened = HashMultiset.create();

  /** Returns a disk that durably holds these files. */
  public static SimulatedDisk holding(Map<String, byte[]> files) {
    SimulatedDisk disk = new SimulatedDisk();
    files.forEach((name, bytes) -> disk.change(null, name, new SimulatedFile(bytes.clone())));
    disk.syncNames();
    return disk;
  }

  /** Returns a copy of each file as a reader would see it. */
  public synchronized Map<String, byte[]> files() {
    Map<String, byte[]> files = new TreeMap<>();
    names.forEach(
        (name, file) ->
            files.put(name, Arrays.copyOf(file.readable().array(), file.readable().limit())));
    return files;
  }

  /** Returns this disk as a store sees it. */
  public Storage storage() {
    return new SimulatedStorage(
        this, (operation, name) -> observer.before(operation, name), "", "");
  }

  /** Returns a second directory, which has its own lock and whose names are synced separately. */
  public Storage logDirectory() {
    return new SimulatedStorage(
        this, (operation, name) -> observer.before(operation, name), "", LOG_DIRECTORY);
  }

  /**
   * Applies Windows' rules from now on. A mapped file cannot be truncated, deleted or replaced, and
   * an open one cannot be replaced by a rename.
   */
  public synchronized void applyWindowsRules() {
    windows = true;
  }

  boolean hasWindowsRules() {
    return windows;
  }

  Multiset<SimulatedFile> mapped() {
    return mapped;
  }

  Multiset<SimulatedFile> opened() {
    return opened;
  }

  void requireUnmapped(String action, String name) {
    if (windows && mapped.contains(names.get(name))) {
      throw new StoreException(
          "Cannot " + action + " " + name + ": it has a user-mapped section open.");
    }
  }

  void requireReplaceable(String name) {
    requireUnmapped("replace", name);
    if (windows && opened.contains(names.get(name))) {
      throw new StoreException("Cannot replace " + name + ": access is denied.");
    }
  }

  /**
   * Returns this disk as a follower sees it: unobserved, and with files that the writer may delete
   * while they are open.
   */
  public Storage follower() {
    return follower((operation, name) -> {});
  }

  /** Does the same, with an observer of its own. */
  public Storage follower(Observer own) {
    return new SimulatedStorage(this, own, "a follower's ", "");
  }

  /** Lets a test use the disk unobserved. */
  synchronized void unobserved(Runnable action) {
    Observer paused = observer;
    observer = (operation, name) -> {};
    try {
      action.run();
    } finally {
      observer = paused;
    }
  }

  public synchronized void observe(Observer next) {
    observer = next;
  }

  /** Makes the storage tell how much is free, as a disk does and a quota does not. */
  public synchronized void reportSpace(boolean reports) {
    reportsSpace = reports;
  }

  synchronized long reportedFree() {
    return reportsSpace ? free() : Long.MAX_VALUE;
  }

  /** Leaves this many bytes free. */
  public synchronized void limitSpace(long free) {
    capacity = used() + free;
  }

  public synchronized void unlimitSpace() {
    capacity = Long.MAX_VALUE;
  }

  public synchronized SimulatedDisk afterPowerCut(Random random) {
    Map<String, SimulatedFile> left = new TreeMap<>(durableNames);
    double luck = random.nextInt(3) / 2.0;
    unsynced.stream()
        .filter(change -> random.nextDouble() < luck)
        .forEach(change -> change.applyTo(left));
    SimulatedDisk disk = new SimulatedDisk();
    left.forEach((name, file) -> disk.change(null, name, file.afterPowerCut(random)));
    disk.syncNames();
    return disk;
  }

  /** Returns the disk as a killed process leaves it, with what was not synced still at risk. */
  public synchronized SimulatedDisk afterKill(Random random) {
    Map<SimulatedFile, SimulatedFile> copies = new HashMap<>();
    UnaryOperator<SimulatedFile> copy =
        file -> copies.computeIfAbsent(file, each -> each.afterKill(random));
    SimulatedDisk disk = new SimulatedDisk();
    durableNames.forEach((name, file) -> disk.change(null, name, copy.apply(file)));
    disk.syncNames();
    unsynced.forEach(change -> disk.change(change.from, change.to, copy.apply(change.file)));
    return disk;
  }

  /** Fails if any file, mapping or lock is still held, or if the storage was ever misused. */
  public synchronized void assertReleased() {
    assertThat(misuses).as("misuses of storage").isEmpty();
    assertThat(handles).as("handles still open").isEmpty();
  }

  synchronized List<String> names() {
    return List.copyOf(names.keySet());
  }

  SimulatedFile file(String name) {
    return names.get(name);
  }

  void change(String from, String to, SimulatedFile file) {
    Change change = new Change(from, to, file);
    change.applyTo(names);
    unsynced.add(change);
  }

  void syncNames() {
    unsynced.forEach(change -> change.applyTo(durableNames));
    unsynced.clear();
  }

  /** Makes the changes to one directory durable. */
  void syncNames(String directory) {
    Predicate<Change> inside =
        change -> isIn(directory, change.to == null ? change.from : change.to);
    unsynced.stream().filter(inside).forEach(change -> change.applyTo(durableNames));
    unsynced.removeIf(inside);
  }

  private static boolean isIn(String directory, String name) {
    return name.startsWith(LOG_DIRECTORY) == directory.equals(LOG_DIRECTORY);
  }

  synchronized List<String> namesIn(String directory) {
    return names.keySet().stream()
        .filter(name -> isIn(directory, name))
        .map(name -> name.substring(directory.length()))
        .toList();
  }

  long free() {
    return capacity == Long.MAX_VALUE ? capacity : Math.max(0, capacity - used());
  }

  public synchronized long used() {
    return names.values().stream().mapToLong(SimulatedFile::size).sum();
  }

  List<String> handles() {
    return handles;
  }

  /** Keeps a record, because the engine might take an exception for an ordinary failure. */
  void require(boolean proper, String misuse) {
    if (!proper) {
      misuses.add(misuse);
      throw new AssertionError(misuse);
    }
  }
}
