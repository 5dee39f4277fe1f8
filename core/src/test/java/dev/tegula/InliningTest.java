package dev.tegula;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.spi.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The methods that say they are too long for HotSpot to inline must stay so. */
class InliningTest {
  /** The default of {@code -XX:FreqInlineSize}. */
  private static final int LARGEST_INLINED = 325;

  @ParameterizedTest
  @CsvSource({"table.Table, void get(", "write.CommitPipeline, Validity commit("})
  void aBoundaryOfCompilationIsTooLongToInline(String type, String method)
      throws ClassNotFoundException {
    Class<?> owner = Class.forName("dev.tegula.internal." + type);
    StringWriter listing = new StringWriter();
    PrintWriter out = new PrintWriter(listing);
    ToolProvider.findFirst("javap")
        .orElseThrow()
        .run(out, out, "-p", "-c", owner.getResource(owner.getSimpleName() + ".class").toString());

    int lastOffset =
        listing
            .toString()
            .lines()
            .dropWhile(line -> !(line.endsWith(");") && line.contains(method)))
            .takeWhile(line -> !line.isEmpty())
            .filter(line -> line.matches(" +\\d+: [a-z].*"))
            .mapToInt(line -> Integer.parseInt(line.substring(0, line.indexOf(':')).strip()))
            .max()
            .orElseThrow();

    assertThat(lastOffset).isGreaterThan(LARGEST_INLINED);
  }
}
