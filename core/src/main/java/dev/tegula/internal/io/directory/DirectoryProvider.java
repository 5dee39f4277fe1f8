package dev.tegula.internal.io.directory;

import dev.tegula.spi.Settings;
import dev.tegula.spi.Storage;
import dev.tegula.spi.StorageProvider;
import java.nio.file.Files;
import java.nio.file.Path;

/** Offers the default storage. */
public final class DirectoryProvider implements StorageProvider {
  public static final String NAME = "directory";

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public boolean recognizes(Path path) {
    return Files.isDirectory(path);
  }

  @Override
  public Storage open(Path path, Settings settings) {
    return new DirectoryStorage(path, settings.get(READ_ONLY));
  }
}
