package dev.tegula;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.tegula.internal.compaction.CompactionPicker;
import dev.tegula.spi.CompactionStrategy;
import dev.tegula.spi.ReadWatcher;
import java.util.List;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.tegula");

  /** The internal packages. Each may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "util cache io key strategy config metrics schedule wal table blob memtable version read compaction keyspace write feed follow engine tools backup"
              .split(" "));

  /** The exported types that the engine uses. The rest of the API is built on the engine. */
  private static final DescribedPredicate<JavaClass> SHARED_TYPES =
      belongToAnyOf(
          Stats.class,
          Durability.class,
          Merger.class,
          CompactionFilter.class,
          StoreException.class,
          CorruptionException.class,
          StoreFullException.class,
          StoreLockedException.class,
          StoreStalledException.class,
          SequenceUnavailableException.class);

  private static String[] packages(List<String> layers) {
    return layers.stream().map(name -> "dev.tegula.internal." + name + "..").toArray(String[]::new);
  }

  private static void forbid(
      DescribedPredicate<JavaClass> users, DescribedPredicate<JavaClass> used) {
    noClasses().that(users).should().dependOnClassesThat(used).check(CORE);
  }

  @Test
  void eachPackageUsesOnlyThoseBeforeIt() {
    classes()
        .that()
        .resideInAPackage("..internal..")
        .should()
        .resideInAnyPackage(packages(LAYERS))
        .check(CORE);
    for (int i = 1; i < LAYERS.size(); i++) {
      forbid(
          resideInAnyPackage(packages(LAYERS.subList(0, i))),
          resideInAnyPackage(packages(LAYERS.subList(i, i + 1))));
    }
    slices().matching("dev.tegula.internal.(**)").should().beFreeOfCycles().check(CORE);
  }

  @Test
  void noCycleRunsThroughTheExportedTypes() {
    DescribedPredicate<JavaClass> internal = resideInAPackage("dev.tegula.internal..");
    DescribedPredicate<JavaClass> spi = resideInAPackage("dev.tegula.spi");
    DescribedPredicate<JavaClass> facade =
        resideInAPackage("dev.tegula")
            .and(SHARED_TYPES.negate())
            .onResultOf(JavaClass::getBaseComponentType);
    forbid(internal.or(spi).or(SHARED_TYPES), facade);
    forbid(SHARED_TYPES, internal);
    forbid(spi, internal.and(resideInAPackage("..internal.util").negate()));
    forbid(resideInAPackage("..internal.util"), spi);
  }

  @Test
  void onlyThePickerHoldsTheStrategy() {
    forbid(
        resideInAPackage("dev.tegula.internal..")
            .and(resideInAnyPackage("..strategy", "..config").negate())
            .and(belongToAnyOf(CompactionPicker.class).negate()),
        belongToAnyOf(CompactionStrategy.class, ReadWatcher.class));
  }

  @Test
  void onlyDirectoryStorageTouchesFiles() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internal.io.directory")
        .should()
        .dependOnClassesThat()
        .haveNameMatching("java\\.nio\\.(file\\.Files|channels\\..*)|java\\.io\\.\\w*File\\w*")
        .check(CORE);
  }

  @Test
  void theBuiltInStrategyUsesThePublicInterfaceAlone() {
    forbid(
        resideInAPackage("..internal.strategy"),
        resideInAPackage("dev.tegula.internal..").and(resideInAPackage("..strategy").negate()));
  }
}
