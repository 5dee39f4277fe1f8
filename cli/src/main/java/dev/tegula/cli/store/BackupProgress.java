package dev.tegula.cli.store;

import dev.tegula.Backups;
import dev.tegula.cli.common.ProgressTicker;
import dev.tegula.cli.common.Sizes;
import dev.tegula.spi.Setting;
import java.io.PrintWriter;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --rate} flag of the backup commands, and the reporting of their progress. */
final class BackupProgress {
  @Option(
      names = "--rate",
      paramLabel = "SIZE",
      description = "Copy or check at most SIZE bytes a second, such as 50M.")
  private @Nullable String rate;

  /** Runs work on some backups, within the rate, and returns its result. */
  <T> T during(PrintWriter err, Backups backups, Function<Backups, T> work) {
    AtomicReference<String> status = new AtomicReference<>("starting");
    Backups watched =
        backups
            .withRateLimit(
                rate == null ? Long.MAX_VALUE : Setting.size("--rate", 1, 1, 1L << 50).parse(rate))
            .withProgress(
                (done, total) -> status.set(Sizes.format(done) + " of " + Sizes.format(total)));
    return ProgressTicker.during(err, status::get, () -> work.apply(watched));
  }
}
