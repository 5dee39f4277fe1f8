package dev.tegula.internal.version;

import java.util.List;

/** The tags of a manifest's fields. Those up to {@link #HASHED} are in format version 1 too. */
final class ManifestTags {
  static final int STORE_ID = 1;
  static final int OPTION = 2;
  static final int FLUSH_POINT = 3;
  static final int NEXT_RUN = 4;
  static final int REMOVE_RUN = 5;
  static final int ADD_RUN = 6;
  static final int REMOVE_BLOBS = 7;
  static final int ADD_BLOBS = 8;
  static final int ADD_RANGE = 9;
  static final int HASHED = 10;
  static final int FILE_WRITER = 11;
  static final int SEGMENT_WRITER = 12;
  static final int BLOB_USAGE = 13;
  static final int DEAD_BYTES = 14;
  static final int QUARANTINE = 15;
  static final int DEFINE_KEYSPACE = 16;
  static final int DROP_KEYSPACE = 17;
  static final int IN_KEYSPACE = 18;
  static final int NEXT_KEYSPACE = 19;
  static final int LOG_HISTORY = 20;

  /** The manifest has an index into each of these. */
  static final List<LogHistory.Status> STATUSES =
      List.of(LogHistory.Status.CLOSED, LogHistory.Status.OPEN, LogHistory.Status.COPIED);

  static final List<LogHistory.Kind> EVENT_KINDS =
      List.of(LogHistory.Kind.SKIP, LogHistory.Kind.LOAD, LogHistory.Kind.DROP);

  private ManifestTags() {}
}
