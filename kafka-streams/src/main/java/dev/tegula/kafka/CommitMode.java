package dev.tegula.kafka;

/**
 * How a store's writes relate to Streams' commits.
 *
 * @param exactlyOnce whether writes after the last commit must not survive a crash
 * @param buffered whether writes are held back until the commit
 * @param offsetsInFile whether Streams is older than 4.3, and keeps the changelog offsets itself
 */
record CommitMode(boolean exactlyOnce, boolean buffered, boolean offsetsInFile) {
  static CommitMode of(StoreConfig config, boolean global) {
    boolean inFile = !KafkaFeatures.STORE_OFFSETS;
    if (global && (inFile || config.transactional())) {
      // It is given only committed records, and Streams would not commit it until it had restored
      // all of them.
      return new CommitMode(false, false, inFile);
    }
    return new CommitMode(config.exactlyOnce(), config.transactional(), inFile);
  }

  /** Returns whether the store keeps the writes of aborted transactions out by itself. */
  boolean isTransactional() {
    return exactlyOnce && buffered;
  }
}
