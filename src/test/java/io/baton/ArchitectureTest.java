package io.baton;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The rules of docs/architecture.md. */
class ArchitectureTest {
  private static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.baton");

  /** Each may use only those before it. */
  private static final List<String> LAYERS =
      List.of(
          "support",
          "message",
          "topic",
          "handler",
          "ledger",
          "broker",
          "intake",
          "lane",
          "ownership",
          "node",
          "operate");

  private static final String DEMO = "io.baton.demo..";

  @Test
  void packagesDependOneWay() {
    for (int above = 1; above < LAYERS.size(); above++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(LAYERS.subList(0, above)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(LAYERS.subList(above, above + 1)))
          .check(MAIN);
    }
  }

  @Test
  void everyPackageHasItsPlace() {
    classes()
        .that()
        .resideOutsideOfPackages("io.baton", DEMO)
        .should()
        .resideInAnyPackage(packages(LAYERS))
        .check(MAIN);
  }

  @Test
  void theDemoSharesNoCodeWithTheNodesItJudges() {
    noClasses()
        .that()
        .resideInAPackage(DEMO)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(packages(LAYERS))
        .check(MAIN);
    noClasses()
        .that()
        .resideOutsideOfPackage(DEMO)
        .should()
        .dependOnClassesThat()
        .resideInAPackage(DEMO)
        .check(MAIN);
  }

  /** The handler package is no part of the engine: it adapts camel-jdbc for the user's SQL. */
  @Test
  void onlyTheLedgerSpeaksSql() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.baton.ledger..", "io.baton.handler..", DEMO)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "org.springframework.jdbc.core..")
        .check(MAIN);
  }

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "io.baton." + name + "..").toArray(String[]::new);
  }
}
