package dev.tegula.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tegula.internal.entry.Direction;
import dev.tegula.internal.entry.Entry;
import dev.tegula.internal.entry.EntryCursor;
import dev.tegula.internal.entry.Lookup;
import dev.tegula.internal.filter.FilterKind;
import dev.tegula.internal.format.FileNames;
import dev.tegula.internal.table.Table;
import dev.tegula.internal.table.TableFiles;
import dev.tegula.spi.Run;
import dev.tegula.testing.Data;
import java.util.List;

public final class TableTarget {
  private static final Run RUN = Sample.CONTENTS.runs().get(0).run();
  private static final String NAME = FileNames.table(RUN.id());
  private static final byte[] TABLE = Sample.FILES.get(NAME);
  private static final List<Integer> CHECKSUMS = Input.checksumsOf(TABLE, 0);

  private TableTarget() {}

  public static void fuzzerTestOneInput(byte[] data) {
    Input input = new Input(data);
    byte[] file = input.harmSections(TABLE, 0, CHECKSUMS);
    for (boolean mapped : new boolean[] {true, false}) {
      try (Table table =
          new TableFiles(Sample.holding(NAME, file), mapped, FilterKind.GUAVA, 10).table(RUN)) {
        for (int i = 0; i < 9; i++) {
          byte[] key = i == 8 ? null : Data.key(i);
          input.read(() -> table.get(new Lookup(key == null ? new byte[0] : key, 2)));
          input.read(() -> walk(table.cursor(Direction.FORWARD), key));
          input.read(() -> walk(table.cursor(Direction.REVERSE), key));
        }
      }
    }
  }

  private static void walk(EntryCursor cursor, byte[] from) {
    for (Entry entry = cursor.seek(from); entry != null; entry = cursor.next()) {
      assertThat(entry.copyValue().length).isLessThan(TABLE.length);
    }
  }
}
