package dev.tegula.zoned.provider;

import dev.tegula.spi.Settings;
import dev.tegula.zoned.drive.ZonedBlock;
import dev.tegula.zoned.volume.DeviceSource;
import java.nio.file.Path;

/** Offers zoned drives through Linux's block layer. */
public final class ZonedBlockProvider extends ZonedProvider {
  /** For {@code ServiceLoader}. */
  public ZonedBlockProvider() {
    super("zoned-block");
  }

  @Override
  public boolean recognizes(Path path) {
    return ZonedBlock.recognizes(path);
  }

  @Override
  DeviceSource source(Path path, Settings settings) {
    return new DriveSource(path, ZonedBlock::open);
  }
}
