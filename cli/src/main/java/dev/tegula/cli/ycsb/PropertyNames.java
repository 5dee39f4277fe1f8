package dev.tegula.cli.ycsb;

import dev.tegula.internal.util.Spelling;
import dev.tegula.ycsb.TegulaClient;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * The names of YCSB's own properties. YCSB silently ignores any other, so one that is nearly right
 * is a mistake.
 */
final class PropertyNames {
  static final Set<String> ALL =
      Set.of(
          "db",
          "workload",
          "table",
          "target",
          "threadcount",
          "recordcount",
          "operationcount",
          "insertcount",
          "insertstart",
          "insertorder",
          "maxexecutiontime",
          "fieldcount",
          "fieldlength",
          "minfieldlength",
          "fieldlengthdistribution",
          "fieldlengthhistogram",
          "fieldnameprefix",
          "readallfields",
          "writeallfields",
          "dataintegrity",
          "zeropadding",
          "readproportion",
          "updateproportion",
          "insertproportion",
          "scanproportion",
          "deleteproportion",
          "readmodifywriteproportion",
          "requestdistribution",
          "minscanlength",
          "maxscanlength",
          "scanlengthdistribution",
          "hotspotdatafraction",
          "hotspotopnfraction",
          "exponential.percentile",
          "exponential.frac",
          "core_workload_insertion_retry_limit",
          "core_workload_insertion_retry_interval");

  /**
   * The shortest name for which misspellings are detected. Shorter names may resemble another
   * binding's properties, so only their case and separators are checked.
   */
  private static final int DISTINCTIVE = 8;

  private PropertyNames() {}

  /** Returns the property that a name was probably meant to be, if it is not one itself. */
  static Optional<String> meantBy(String name) {
    if (ALL.contains(name) || name.startsWith(TegulaClient.PREFIX)) {
      return Optional.empty();
    } else if (name.toLowerCase(Locale.ROOT).startsWith(TegulaClient.PREFIX)) {
      return Optional.of(name.toLowerCase(Locale.ROOT));
    }
    // The length keeps another binding's own property, such as db.updateproportion, from counting
    // as near.
    String joined = name.replaceAll("[-_ ]", "");
    return Spelling.nearest(joined, ALL)
        .filter(
            meant ->
                meant.equalsIgnoreCase(joined)
                    || (meant.length() >= DISTINCTIVE
                        && Math.abs(meant.length() - joined.length()) <= 2));
  }
}
