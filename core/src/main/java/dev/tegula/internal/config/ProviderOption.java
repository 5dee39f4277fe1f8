package dev.tegula.internal.config;

import static com.google.common.base.Preconditions.checkArgument;

import dev.tegula.internal.util.OptionParsers;
import dev.tegula.spi.Setting;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Locale;
import java.util.Properties;

/** Says which artifact provides a strategy or storage that is not on the class path. */
final class ProviderOption {
  private ProviderOption() {}

  /** Returns an option that chooses among the providers present, the first being the default. */
  static Setting<String> choice(String key, Collection<String> present) {
    return Setting.of(
        key,
        present.iterator().next(),
        text -> {
          String name = text.toLowerCase(Locale.ROOT);
          String artifact =
              present.contains(name) ? null : artifacts().getProperty(key + "." + name);
          checkArgument(artifact == null, "Add %s to the class path or module path.", artifact);
          return OptionParsers.choice(text, present);
        });
  }

  private static Properties artifacts() {
    Properties artifacts = new Properties();
    try (InputStream list = ProviderOption.class.getResourceAsStream("modules.properties")) {
      if (list != null) {
        artifacts.load(list);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return artifacts;
  }
}
