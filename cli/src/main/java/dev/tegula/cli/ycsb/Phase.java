package dev.tegula.cli.ycsb;

/**
 * One invocation of the YCSB client.
 *
 * @param load whether it loads a fresh store, rather than running a workload on the previous
 *     phase's store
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
