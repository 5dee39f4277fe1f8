package dev.tegula.cli.ycsb;

import static site.ycsb.Client.DB_PROPERTY;
import static site.ycsb.Client.INSERT_COUNT_PROPERTY;
import static site.ycsb.Client.MAX_EXECUTION_TIME;
import static site.ycsb.Client.OPERATION_COUNT_PROPERTY;
import static site.ycsb.Client.RECORD_COUNT_PROPERTY;
import static site.ycsb.Client.THREAD_COUNT_PROPERTY;
import static site.ycsb.Client.WORKLOAD_PROPERTY;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Ints;
import dev.tegula.Options;
import dev.tegula.cli.common.CommandException;
import dev.tegula.cli.ycsb.measure.PhaseMain;
import dev.tegula.spi.StrategyProvider;
import dev.tegula.ycsb.TegulaClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import site.ycsb.workloads.CoreWorkload;

/** The YCSB properties of one workload, checked for mistakes that YCSB silently accepts. */
final class WorkloadProperties {
  static final String DEFAULT_RECORDS = "300000";
  static final String DEFAULT_OPERATIONS = "300000";

  private static final Map<String, String> DEFAULTS =
      Map.of(
          DB_PROPERTY,
          TegulaClient.class.getName(),
          WORKLOAD_PROPERTY,
          CoreWorkload.class.getName(),
          RECORD_COUNT_PROPERTY,
          DEFAULT_RECORDS,
          OPERATION_COUNT_PROPERTY,
          DEFAULT_OPERATIONS,
          THREAD_COUNT_PROPERTY,
          "1");
  private static final List<String> COUNTS =
      List.of(
          RECORD_COUNT_PROPERTY,
          OPERATION_COUNT_PROPERTY,
          THREAD_COUNT_PROPERTY,
          INSERT_COUNT_PROPERTY,
          "fieldcount",
          "fieldlength");
  private static final List<String> SWITCHES =
      List.of("dataintegrity", "readallfields", "writeallfields");

  private final Properties properties = new Properties();

  /** Combines the defaults, {@code workload} and {@code overrides}; the later win. */
  WorkloadProperties(YcsbWorkload workload, Map<String, String> overrides) {
    properties.putAll(DEFAULTS);
    properties.putAll(workload.properties());
    properties.putAll(overrides);
    // YCSB's packages had this name until 0.17, and older workload files still do.
    for (String key : List.of(WORKLOAD_PROPERTY, DB_PROPERTY)) {
      properties.setProperty(
          key, properties.getProperty(key).replaceFirst("^com\\.yahoo\\.ycsb\\.", "site.ycsb."));
    }
    for (String key : properties.stringPropertyNames()) {
      String value = properties.getProperty(key);
      check(key, value);
      if (measuresTegula() && refusalOf(key, value).isEmpty()) {
        throw CommandException.usage(
            key + " is a store option, which YCSB would ignore. Write tegula." + key + ".");
      }
    }
  }

  String binding() {
    return properties.getProperty(DB_PROPERTY);
  }

  boolean measuresTegula() {
    return binding().equals(TegulaClient.class.getName());
  }

  Map<String, String> storeOptions() {
    return TegulaClient.storeOptions(properties);
  }

  int records() {
    return number(RECORD_COUNT_PROPERTY, 0);
  }

  int recordsToLoad() {
    return number(INSERT_COUNT_PROPERTY, records());
  }

  int operations() {
    return number(OPERATION_COUNT_PROPERTY, 0);
  }

  int threads() {
    return number(THREAD_COUNT_PROPERTY, 1);
  }

  boolean hasTimeLimit() {
    return number(MAX_EXECUTION_TIME, 0) > 0;
  }

  boolean addsRecords() {
    return Double.parseDouble(properties.getProperty("insertproportion", "0")) > 0;
  }

  /** Returns why the workload cannot run, if it cannot. */
  Optional<String> skipReason() {
    String strategy = Options.from(storeOptions()).asMap().get("strategy");
    boolean scans = Double.parseDouble(properties.getProperty("scanproportion", "0")) > 0;
    return measuresTegula()
            && scans
            && ServiceLoader.load(StrategyProvider.class).stream()
                .map(ServiceLoader.Provider::get)
                .anyMatch(provider -> provider.name().equals(strategy) && provider.hashesKeys())
        ? Optional.of("it scans, and " + strategy + " keeps no key order")
        : Optional.empty();
  }

  /** Returns a copy for the caller to change. */
  Properties toProperties() {
    return (Properties) properties.clone();
  }

  private int number(String key, int fallback) {
    return properties.containsKey(key) ? Integer.parseInt(properties.getProperty(key)) : fallback;
  }

  static void check(String key, String value) {
    Optional<String> meant =
        PhaseMain.RESERVED.contains(key) ? Optional.empty() : PropertyNames.meantBy(key);
    if (meant.isPresent()) {
      throw CommandException.usage(
          "YCSB has no property '"
              + key
              + "', and would ignore it. Did you mean '"
              + meant.get()
              + "'?");
    } else if (key.equals(TegulaClient.DIRECTORY)) {
      throw CommandException.usage(
          "Use --dir in place of " + key + ": every load needs a fresh store.");
    } else if (key.startsWith(TegulaClient.PREFIX)) {
      Optional<String> refusal = refusalOf(key.substring(TegulaClient.PREFIX.length()), value);
      if (refusal.isPresent()) {
        throw CommandException.usage(refusal.get());
      }
    } else if (PhaseMain.RESERVED.contains(key)) {
      throw CommandException.usage(
          "Remove the property " + key + ": the command does its own measuring.");
    } else if (COUNTS.contains(key) || key.equals(MAX_EXECUTION_TIME)) {
      int least = COUNTS.contains(key) ? 1 : 0;
      Integer count = Ints.tryParse(value);
      require(
          count != null && count >= least,
          key,
          value,
          "a whole number from " + least + " to " + Integer.MAX_VALUE);
    } else if (key.equals("insertorder")) {
      require(value.matches("hashed|ordered"), key, value, "hashed or ordered");
    } else if (SWITCHES.contains(key)) {
      require(value.matches("(?i)true|false"), key, value, "true or false");
    } else if (key.endsWith("proportion")) {
      Double share = Doubles.tryParse(value);
      require(share != null && share >= 0, key, value, "a number such as 0.5");
    }
  }

  /** Returns why a store would refuse an option, if it would. */
  private static Optional<String> refusalOf(String key, String value) {
    try {
      Options.from(Map.of(key, value));
      return Optional.empty();
    } catch (IllegalArgumentException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private static void require(boolean valid, String key, String value, String expected) {
    if (!valid) {
      throw CommandException.usage(key + " must be " + expected + ", not '" + value + "'.");
    }
  }
}
