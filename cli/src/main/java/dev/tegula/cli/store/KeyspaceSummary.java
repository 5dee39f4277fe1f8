package dev.tegula.cli.store;

import static java.util.Objects.requireNonNull;

import dev.tegula.Keyspace;
import dev.tegula.Stats;
import dev.tegula.cli.common.Sizes;
import dev.tegula.cli.report.TextTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * What {@code stats} says of one keyspace. The names of the components are the keys of the JSON.
 */
record KeyspaceSummary(
    String name,
    String strategy,
    long keys,
    long bytes,
    long backlogBytes,
    Map<String, String> options) {

  static KeyspaceSummary of(Keyspace keyspace, Stats stats) {
    Stats.KeyspaceStats own = requireNonNull(stats.keyspaces().get(keyspace.name()));
    Map<String, String> options = keyspace.options().asMap();
    return new KeyspaceSummary(
        keyspace.name(),
        requireNonNull(options.get("strategy")),
        own.keys(),
        own.bytes(),
        own.backlogBytes(),
        options);
  }

  static String table(List<KeyspaceSummary> keyspaces) {
    List<List<String>> rows = new ArrayList<>();
    rows.add(List.of("Keyspace", "Strategy", "Keys", "Size", "Backlog"));
    for (KeyspaceSummary each : keyspaces) {
      rows.add(
          List.of(
              KeyspaceOption.show(each.name),
              each.strategy,
              String.format(Locale.ROOT, "%,d", each.keys),
              Sizes.format(each.bytes),
              Sizes.format(each.backlogBytes)));
    }
    return TextTable.of(rows, 2);
  }
}
