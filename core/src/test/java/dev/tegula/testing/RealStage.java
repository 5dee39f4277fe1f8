package dev.tegula.testing;

import dev.tegula.Backups;
import dev.tegula.Options;
import dev.tegula.Store;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.Map;
import java.util.Optional;

/** Gives a {@link History} real files and threads. */
final class RealStage implements History.Stage {
  private final Path folder;
  private final Map<String, String> fixed;
  private final InstantSource clock;
  private int copies;

  RealStage(Path folder, Map<String, String> fixed, InstantSource clock) {
    this.folder = folder;
    this.fixed = fixed;
    this.clock = clock;
  }

  private Options with(Options options) {
    Options.Builder builder = options.toBuilder();
    fixed.forEach(builder::set);
    return builder.build();
  }

  @Override
  public Store open(Options options) {
    return Store.open(folder.resolve("store"), with(options));
  }

  @Override
  public Store copy(Store store, Optional<Options> conversion) {
    Path copy = folder.resolve("copy" + copies++);
    conversion.ifPresentOrElse(
        options -> store.convert(copy, with(options)),
        () -> {
          if (copies % 2 == 0) {
            store.checkpoint(copy);
          } else {
            Backups backups = Backups.at(folder.resolve("backups"));
            backups.restore(backups.take(store).id(), copy);
          }
        });
    return Store.open(copy, Options.builder().clock(clock).build());
  }
}
