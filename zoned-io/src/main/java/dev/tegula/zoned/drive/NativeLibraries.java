package dev.tegula.zoned.drive;

import dev.tegula.StoreException;
import dev.tegula.zoned.drive.ffi.Libc;
import dev.tegula.zoned.drive.ffi.Zbc;
import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import jnr.ffi.LibraryLoader;
import org.jspecify.annotations.Nullable;

/**
 * Loads each native library once, under the class's monitor, and keeps it: jnr-ffi unloads a
 * library whose binding is collected.
 */
final class NativeLibraries {
  private static final List<String> SONAMES = List.of("libzbc.so.6", "libzbc.so.5");
  private static final Map<String, Zbc> ZBC = new HashMap<>();
  private static @Nullable Libc libc;

  private NativeLibraries() {}

  static synchronized Libc libc() {
    if (libc == null) {
      try {
        libc = load(Libc.class, "libc.so.6");
      } catch (CompletionException e) {
        throw new StoreException(
            "Could not call the C library, which zoned drives need. jnr-ffi unpacks native code"
                + " into java.io.tmpdir: if that is read-only or mounted noexec, name another"
                + " directory with -Djffi.extract.dir. The error was: "
                + summary(e),
            e.getCause());
      }
    }
    return libc;
  }

  /** Loads the file at a path or, if that is empty, the newest version that is installed. */
  static synchronized Zbc zbc(String library) {
    List<String> names = library.isEmpty() ? SONAMES : List.of(new File(library).getAbsolutePath());
    List<String> errors = new ArrayList<>();
    for (String name : names) {
      try {
        Zbc zbc = ZBC.computeIfAbsent(name, unused -> load(Zbc.class, name));
        // This stops libzbc from logging to standard error, and fails if the library is not libzbc.
        zbc.zbc_set_log_level("none");
        return zbc;
      } catch (CompletionException | UnsatisfiedLinkError e) {
        errors.add(summary(e));
      }
    }
    throw new StoreException(
        "Could not load libzbc from "
            + String.join(" or ", names)
            + ". Install libzbc 5 or 6 (https://github.com/westerndigitalcorporation/libzbc), and"
            + " set libzbc.path to its libzbc.so if the loader does not find it. Or use"
            + " storage=zoned-block, which needs no library. The loader said: "
            + String.join("; ", errors));
  }

  /**
   * Loads a library on a new thread. jnr-ffi unpacks its native code through an interruptible
   * channel, so an interrupt of the caller would break it for the life of the JVM.
   */
  private static <T> T load(Class<T> type, String name) {
    return CompletableFuture.supplyAsync(
            () -> LibraryLoader.create(type).failImmediately().load(name),
            task -> new Thread(task, "tegula-loader").start())
        .join();
  }

  private static String summary(Throwable error) {
    Throwable cause = error.getCause() == null ? error : error.getCause();
    return String.valueOf(cause.getMessage()).lines().findFirst().orElse(cause.toString());
  }
}
