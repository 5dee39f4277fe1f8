package dev.tegula.cli.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PropertiesFileTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "UTF-8, false",
    "UTF-8, true",
    "UTF-16LE, true",
    "UTF-16BE, true",
    "ISO-8859-1, false"
  })
  void encodingsLineEndsAndSpacesChangeNothing(Charset charset, boolean marked) throws IOException {
    String text = "count=5 \t\r\n\r\n  # a=b\r\u00A0table\u00A0= café\u00A0\n";
    Path file = Files.writeString(directory.resolve("f"), (marked ? "\uFEFF" : "") + text, charset);

    assertThat(PropertiesFile.read(file, (key, value) -> {}))
        .isEqualTo(Map.of("count", "5", "table", "café"));
  }

  @ParameterizedTest
  @CsvSource({"UTF-16LE, a=b, is not text", "UTF-8, a=C:\\users, backslash"})
  void whatCannotBeReadIsRefused(Charset charset, String text, String message) throws IOException {
    Path file = Files.writeString(directory.resolve("f"), text, charset);

    assertThatThrownBy(() -> PropertiesFile.read(file, (key, value) -> {}))
        .isInstanceOf(CommandException.class)
        .hasMessageContaining(message);
  }

  /** Statistical detectors take each of these for an Asian or Cyrillic encoding. */
  @ParameterizedTest
  @CsvSource({
    "ISO-8859-1, Größe",
    "ISO-8859-1, año",
    "ISO-8859-1, é",
    "UTF-8, søren",
    "UTF-8, е",
    "UTF-8, 据"
  })
  void aShortFileIsReadToItsLastByte(Charset charset, String word) throws IOException {
    Path file = Files.writeString(directory.resolve("f"), "table=" + word, charset);
    assertThat(PropertiesFile.read(file, (key, value) -> {})).containsEntry("table", word);
  }
}
