package dev.tegula.cli.ycsb;

/**
 * One start of the YCSB client.
 *
 * @param load whether it fills a fresh store, rather than running on the store before it
 */
record Phase(String name, boolean load, WorkloadProperties settings) {
  /** Returns how many operations it is to do. */
  int operations() {
    return load ? settings.recordsToLoad() : settings.operations();
  }

  /** Returns whether a time limit may end it early. A load always runs to its end. */
  boolean isTimed() {
    return !load && settings.hasTimeLimit();
  }
}
