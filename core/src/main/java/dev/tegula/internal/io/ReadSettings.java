package dev.tegula.internal.io;

import dev.tegula.internal.cache.BlockCache;
import dev.tegula.internal.cache.TableCache;

/**
 * How a store reads its tables and blob files.
 *
 * @param mapped whether files should be mapped, where the storage allows it
 */
public record ReadSettings(
    boolean mapped, TableCache tables, BlockCache blocks, PageFaultDetector pageFaults) {
  /** Returns the settings of a tool that reads files once. */
  public static ReadSettings plain(boolean mapped) {
    return new ReadSettings(mapped, TableCache.PROCESS, new BlockCache(0), PageFaultDetector.NONE);
  }
}
