package io.kylinmr.dist;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Holds the table of modules in docs/dev/architecture.md. */
class ArchitectureTest {
  private static final Path ROOT = Path.of(System.getProperty("kylin.test.root"));

  private static final String SPARK_DRIVER = "io.kylinmr.engine.spark.driver";
  private static final Map<String, List<String>> LIBRARIES =
      Map.of(
          "hadoop",
              List.of(
                  "org.apache.hadoop.conf..",
                  "org.apache.hadoop.fs..",
                  "org.apache.hadoop.io..",
                  "org.apache.hadoop.mapred..",
                  "org.apache.hadoop.mapreduce..",
                  "org.apache.hadoop.security..",
                  "org.apache.hadoop.util..",
                  "org.apache.hadoop.yarn.."),
          "hive", List.of("org.apache.hadoop.hive..", "org.apache.hive..", "org.apache.orc.."),
          "hbase", List.of("org.apache.hadoop.hbase..", "org.apache.zookeeper.."),
          "calcite", List.of("org.apache.calcite.."),
          "kafka", List.of("org.apache.kafka.."),
          "http", List.of("io.javalin..", "org.eclipse.jetty.."),
          "picocli", List.of("picocli.."));

  /** A module may use the modules that it names, whatever those may use, and its own libraries. */
  record Module(String name, String rootPackage, List<String> uses, List<String> libraries) {
    Stream<Module> withAllItUses() {
      return Stream.concat(
          Stream.of(this),
          MODULES.stream()
              .filter(other -> uses.contains(other.name))
              .flatMap(Module::withAllItUses));
    }

    Path classes() {
      return ROOT.resolve("kylin-" + name + "/target/classes");
    }

    String packages() {
      return "io.kylinmr." + rootPackage + "..";
    }
  }

  static final List<Module> MODULES =
      List.of(
          new Module("core-metadata", "metadata", List.of(), List.of()),
          new Module("core-dict", "dict", List.of("core-metadata"), List.of()),
          new Module("core-cube", "cube", List.of("core-dict"), List.of()),
          new Module("job", "job", List.of("core-metadata"), List.of()),
          new Module("spi", "spi", List.of("core-cube", "job"), List.of()),
          new Module("catalog", "catalog", List.of("spi"), List.of()),
          new Module("build", "build", List.of("spi"), List.of()),
          new Module("hadoop", "hadoop", List.of("spi"), List.of("hadoop")),
          new Module("engine-mr", "engine.mr", List.of("hadoop"), List.of("hadoop")),
          new Module("engine-spark", "engine.spark", List.of("hadoop"), List.of("hadoop")),
          new Module("source-files", "source.files", List.of("hadoop"), List.of("hadoop", "hive")),
          new Module("hive", "hive", List.of("source-files"), List.of("hadoop", "hive")),
          new Module("import", "imports", List.of("hive"), List.of("hadoop", "hive")),
          new Module("source-kafka", "source.kafka", List.of("spi"), List.of("kafka")),
          new Module("source-jdbc", "source.jdbc", List.of("spi"), List.of()),
          new Module("source-hive", "source.hive", List.of("hive"), List.of("hadoop", "hive")),
          new Module(
              "storage-hbase", "storage.hbase", List.of("hadoop"), List.of("hadoop", "hbase")),
          new Module("query", "query", List.of("catalog"), List.of("calcite")),
          new Module("advisor", "advisor", List.of("query"), List.of()),
          new Module("service", "service", List.of("build", "advisor"), List.of()),
          new Module("api", "api", List.of(), List.of()),
          new Module("rest", "rest", List.of("service", "api"), List.of("http")),
          new Module("postgres", "postgres", List.of("service"), List.of()),
          new Module(
              "server",
              "server",
              List.of(
                  "rest",
                  "postgres",
                  "engine-mr",
                  "engine-spark",
                  "source-hive",
                  "source-kafka",
                  "source-jdbc",
                  "import",
                  "storage-hbase"),
              List.of()),
          new Module("cli", "cli", List.of("api"), List.of("picocli")));

  private static final JavaClasses ALL =
      new ClassFileImporter().importPaths(MODULES.stream().map(Module::classes).toList());

  @ParameterizedTest(name = "{0}")
  @FieldSource("MODULES")
  void aModuleUsesOnlyWhatTheTableAllows(Module module) {
    List<Module> allowed = module.withAllItUses().toList();
    String[] forbidden =
        Stream.concat(
                MODULES.stream().filter(other -> !allowed.contains(other)).map(Module::packages),
                LIBRARIES.keySet().stream()
                    .filter(library -> !module.libraries().contains(library))
                    .flatMap(library -> LIBRARIES.get(library).stream()))
            .toArray(String[]::new);
    JavaClasses classes =
        ALL.that(
            DescribedPredicate.describe(
                "are in the module",
                type ->
                    type.getSource()
                        .orElseThrow()
                        .getUri()
                        .getPath()
                        .startsWith(module.classes() + "/")));

    assertThat(classes).as("compiled classes").isNotEmpty();
    noClasses()
        .should()
        .resideOutsideOfPackage(module.packages())
        .orShould()
        .dependOnClassesThat()
        .resideInAnyPackage(forbidden)
        .check(classes);
  }

  @Test
  void noPackagesAreInACycle() {
    slices().matching("io.kylinmr.(**)").should().beFreeOfCycles().check(ALL);
  }

  @Test
  void onlyTheWiringUsesAnEngineOrNamesHiveOrHBase() {
    List<String> plugIns =
        List.of(
            "hadoop",
            "engine-mr",
            "engine-spark",
            "source-files",
            "hive",
            "import",
            "source-hive",
            "source-kafka",
            "source-jdbc",
            "storage-hbase");
    for (Module module : MODULES) {
      List<String> used = module.withAllItUses().skip(1).map(Module::name).toList();
      if (plugIns.contains(module.name())) {
        assertThat(used)
            .as(module.name())
            .doesNotContain("engine-mr", "engine-spark", "catalog", "query", "service");
      } else if (!module.name().equals("server")) {
        assertThat(used).as(module.name()).doesNotContainAnyElementsOf(plugIns);
      }
    }
  }

  @Test
  void sparksDriverAloneUsesSparkAndHasNoneOfOurLibraries() {
    noClasses()
        .that()
        .resideOutsideOfPackage(SPARK_DRIVER)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.spark..", "scala..")
        .check(ALL);
    noClasses()
        .that()
        .resideInAPackage(SPARK_DRIVER)
        .should()
        .dependOnClassesThat()
        .resideOutsideOfPackages(
            SPARK_DRIVER,
            "java..",
            "scala..",
            "org.apache.spark..",
            "org.apache.hadoop.security..",
            "org.jspecify..")
        .check(ALL);
  }

  @Test
  void theManualHasTheSameTable() throws IOException {
    Map<String, List<String>> documented = new HashMap<>();
    Pattern.compile("(?m)^\\| kylin-([\\w-]+) \\|([^|]*)\\|")
        .matcher(Files.readString(ROOT.resolve("docs/dev/architecture.md")))
        .results()
        .forEach(
            row ->
                documented.put(
                    row.group(1),
                    Splitter.on(',').trimResults().omitEmptyStrings().splitToList(row.group(2))));

    assertThat(documented)
        .containsAllEntriesOf(MODULES.stream().collect(toMap(Module::name, Module::uses)));
  }

  @Test
  void thereIsNoMutableGlobalState() {
    assertThat(
            ALL.stream()
                .filter(type -> !type.getSimpleName().equals("package-info"))
                // Only Spark can load these. Its executors share our classes through a static
                // field.
                .filter(type -> !type.getPackageName().equals(SPARK_DRIVER))
                .map(JavaClass::reflect)
                .flatMap(GlobalState::in))
        // Under the local runner, Hadoop gives tasks no other way to share a dictionary.
        .containsExactly("TaskEnvironment.SHARED");
  }

  /** Has every kind of field that the check must tell apart. */
  private static final class Globals {
    private record Holder(List<String> names) {}

    static int counter;
    static final List<String> LIST = new ArrayList<>();
    static final AtomicLong NUMBER = new AtomicLong();
    static final Map<String, Holder> NESTED = Map.of("a", new Holder(new ArrayList<>()));
    static final long[] SHARED_ARRAY = {1};
    static final Map<String, Holder> CONSTANT = Map.of("a", new Holder(List.of("b")));
    private static final long[] OWN_TABLE = {1};
  }

  @Test
  void aFinalFieldThatHoldsAMutableObjectIsGlobalState() {
    assertThat(GlobalState.in(Globals.class))
        .containsExactlyInAnyOrder(
            "Globals.counter",
            "Globals.LIST",
            "Globals.NUMBER",
            "Globals.NESTED",
            "Globals.SHARED_ARRAY");
  }

  @Test
  void noClassIsLoadedByName() {
    noClasses().should().callMethod(Class.class, "forName", String.class).check(ALL);
  }
}
