package io.kylinmr.rest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A table with a dimension of every type. New York's clocks skipped its first row's time. */
final class AllTypes {
  static final String PROJECT = "types";
  static final String COLUMNS = "D, TS, TM, B, TI, SI, I, L, F, DB, DC, WIDE, S, C, BIN";

  private static final String TYPES =
      "date, timestamp, time, boolean, tinyint, smallint, int, bigint, float, double, decimal(10,2), decimal(38,10), string, char(3), binary";
  private static final String ROWS =
      """
      2024-03-10,2024-03-10 02:30:00,03:04:05,true,-128,32767,-2147483648,9223372036854775807,0.1,1.0E-300,1.50,1234567890123456789012345678.0123456789,"it's ""é"" 東京 😀",abc,AP8=,1
      2024-03-12,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,\\N,2
      2024-03-12,2024-03-12 23:59:59.123,23:59:59,false,1,1,1,1,1,1,1,1,a,a,AA==,4
      2024-03-13,2024-03-13 00:00:00,00:00:00,false,1,1,1,1,1,1,1,1,a,a,AA==,8
      """;

  private AllTypes() {}

  static void load(TestServer server, Path folder) throws Exception {
    List<String> names = List.of((COLUMNS + ", V").split(", "));
    List<String> types = List.of((TYPES + ", int").split(", "));
    Object columns =
        IntStream.range(0, names.size())
            .mapToObj(i -> Map.of("name", names.get(i), "datatype", types.get(i)))
            .toList();
    Object partitioning = Map.of("partition_date_column", "D");
    server
        .kylin
        .catalog()
        .apply(
            Stream.of(
                    Map.of("database", "DB", "name", "EVERYTHING", "columns", columns),
                    Map.of("database", "DB", "name", "UNUSED", "columns", columns),
                    Map.of(
                        "name", "m", "fact_table", "DB.EVERYTHING", "partition_desc", partitioning),
                    Map.of(
                        "name",
                        "all_types",
                        "model_name",
                        "m",
                        "dimensions",
                        COLUMNS.split(", "),
                        "measures",
                        List.of("SUM(V)"),
                        "override_kylin_properties",
                        Map.of(SegmentSettings.ACCEPT_HOLES.key(), "true"),
                        "aggregation_groups",
                        List.of(Map.of("includes", List.of("D")))))
                .map(
                    json ->
                        new DefinitionFile(json.get("name") + ".json", Api.tree(json).toString()))
                .toList(),
            PROJECT,
            false);
    Path file = Files.writeString(folder.resolve("DB.EVERYTHING.csv"), ROWS);
    ImportFile csv = new ImportFile(file, file.getFileName().toString(), ImportOptions.DEFAULTS);
    server.kylin.tables().importFiles(PROJECT, List.of(csv), null, Importer.Mode.CREATE);
  }

  static void build(TestServer server, String start, String end) throws Exception {
    JsonNode job =
        server.call("ADMIN", "PUT /cubes/all_types/build", Map.of("start", start, "end", end)).ok();
    assertThat(server.kylin.jobs().await(job.path("uuid").asText()).failure()).isNull();
  }
}
