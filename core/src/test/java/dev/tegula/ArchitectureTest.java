package dev.tegula;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final JavaClasses CORE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.tegula");

  @Test
  void internalPackagesHaveNoCycles() {
    slices().matching("dev.tegula.internal.(*)..").should().beFreeOfCycles().check(CORE);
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
    noClasses()
        .that()
        .resideInAPackage("..internal.strategy")
        .should()
        .dependOnClassesThat(
            resideInAPackage("dev.tegula.internal..").and(resideInAPackage("..strategy").negate()))
        .check(CORE);
  }
}
