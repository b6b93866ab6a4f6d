package io.baton;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.fields;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.baton.support.Loop;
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
          "api", "support", "message", "config", "route", "ledger", "broker", "dead", "intake",
          "lane", "call", "cluster", "runtime", "operate", "boot", "app");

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

  @Test
  void subpackagesFormNoCycle() {
    slices().matching("io.baton.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void theEngineDoesNotOwnTheProcess() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.baton", "io.baton.app..", DEMO)
        .should()
        .callMethod(System.class, "exit", int.class)
        .orShould()
        .callMethod(Runtime.class, "halt", int.class)
        .orShould()
        .callMethod(System.class, "setProperty", String.class, String.class)
        .orShould()
        .dependOnClassesThat()
        .resideInAPackage("ch.qos.logback..")
        .check(MAIN);
    fields()
        .that()
        .areStatic()
        .and()
        .areDeclaredInClassesThat()
        .resideOutsideOfPackage(DEMO)
        .and()
        .doNotHaveFullName(
            "io.baton.app.SettingsFile.inUse") // Spring Boot makes that object itself.
        .should()
        .beFinal()
        .andShould()
        .notHaveRawType(resideInAPackage("java.util.concurrent.."))
        .check(MAIN);
  }

  @Test
  void constructorsStartNoThreads() {
    for (Class<?> runner : List.of(Thread.class, Loop.class)) {
      noClasses()
          .that()
          .resideOutsideOfPackage(DEMO)
          .should()
          .callMethodWhere(
              describe(
                  "a constructor starts it",
                  call ->
                      call.getOrigin().isConstructor()
                          && call.getTargetOwner().isEquivalentTo(runner)
                          && call.getName().equals("start")))
          .check(MAIN);
    }
  }

  /** The endpoints are no part of the engine: one adapts camel-jdbc for the user's SQL. */
  @Test
  void onlyTheLedgerSpeaksSql() {
    noClasses()
        .that()
        .resideOutsideOfPackages("io.baton.ledger..", "io.baton.route.endpoint..", DEMO)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("java.sql..", "org.springframework.jdbc.core..")
        .check(MAIN);
  }

  private static String[] packages(List<String> names) {
    return names.stream().map(name -> "io.baton." + name + "..").toArray(String[]::new);
  }
}
