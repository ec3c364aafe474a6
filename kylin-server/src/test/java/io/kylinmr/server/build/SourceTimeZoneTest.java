package io.kylinmr.server.build;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.stored.SourceStamp;
import io.kylinmr.job.Job;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.build.BuildRequest;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TimeZone;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** An installation whose source is in Shanghai. Its one row is of 2024-01-01 19:00 in UTC. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SourceTimeZoneTest {
  private final TimeZone before = TimeZone.getDefault();
  private Installation site;
  private Kylin kylin;

  @BeforeAll
  void open(@TempDir Path folder) throws Exception {
    site =
        new Installation(
            Kylin.open(
                folder.resolve("data"),
                Settings.of(
                    Map.of(
                        "kylin.source.hive.time-zone",
                        "Asia/Shanghai",
                        "kylin.query.pushdown-enabled",
                        "true"))));
    kylin = site.kylin();
    Path rows = Files.createDirectory(folder.resolve("rows"));
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { required int64 epoch; required int96 stamp; }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(rows.resolve("a")))
            .withType(schema)
            .build()) {
      writer.write(
          new SimpleGroup(schema)
              .append("epoch", 1_704_135_600L)
              .append("stamp", new NanoTime(2_460_311, Duration.ofHours(19).toNanos())));
    }
    site.hive(
        """
        CREATE EXTERNAL TABLE events (epoch bigint, stamp timestamp) STORED AS PARQUET LOCATION '%s';
        CREATE VIEW days AS SELECT to_date(from_unixtime(epoch)) AS dt, stamp FROM events;
        CREATE VIEW skipped AS SELECT CAST(concat('1988-04-17 02:30:0', epoch %% 10) AS timestamp) AS stamp FROM events
        """
            .formatted(rows));
  }

  @AfterAll
  void close() throws Exception {
    site.close();
    TimeZone.setDefault(before);
  }

  private List<List<String>> query(String sql) throws Exception {
    return kylin.queries().execute(QueryRequest.of("test", sql)).rows();
  }

  private static BuildRequest request(String start, String end) {
    return new BuildRequest("events", start, end, false, Map.of(), "ADMIN");
  }

  @Test
  void aBuildReadsInThatZoneAndAddsNothingToSegmentsOfAnother() throws Exception {
    site.define(
        "events",
        ", 'partition_desc': {'partition_date_column': 'STAMP'}",
        "'dimensions': ['STAMP'], 'measures': ['COUNT(*)']",
        "events");
    Job direct = site.build(request("2024-01-02", "2024-01-03"));
    assertThat(direct.steps().get(0).info()).containsEntry("flat_table", "none");
    assertThat(site.cells(direct).cuboid(1))
        .containsOnlyKeys(List.of(LocalDateTime.parse("2024-01-02T03:00")));
    assertThat(kylin.inspections().verify("events"))
        .isNotEmpty()
        .allMatch(verdict -> verdict.found().differenceCount() == 0);
    assertThat(changes()).isEmpty();

    SegmentFiles files = kylin.workspace().files(site.segments("events").get(0).id());
    SourceStamp stamp = files.stamps().get(0);
    files.writeStamps(List.of(new SourceStamp(stamp.extent(), stamp.tables())));
    String reason =
        "kylin.source.hive.time-zone has changed from UTC to Asia/Shanghai, and the values of DEFAULT.EVENTS.STAMP depend on it";
    assertThat(changes()).containsExactly(reason);
    Job next = site.build(request("2024-01-03", "2024-01-04"));
    assertThat(String.valueOf(next.failure())).contains(reason, "refresh events --stale");

    Job refresh = kylin.staleness().refresh(request(null, null), false).get(0);
    assertThat(kylin.jobs().await(refresh.id()).failure()).isNull();
    assertThat(site.resume(next).failure()).isNull();
    assertThat(changes()).isEmpty();
  }

  private List<String> changes() throws Exception {
    return kylin
        .staleness()
        .report(kylin.catalog().cube("events"), kylin.cubes().get("events"))
        .changes()
        .values()
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  @Test
  void soDoViewsAndPushDownButAQuerysOwnFunctionsKnowNoZone() throws Exception {
    kylin.tables().load("test", List.of(TableName.parse("days"), TableName.parse("skipped")));
    assertThat(query("SELECT dt, stamp FROM days"))
        .hasToString("[[2024-01-02, 2024-01-02 03:00:00]]");
    // Shanghai's clocks went from 02:00 to 03:00 on that day.
    assertThat(
            query(
                "SELECT FLOOR(stamp TO HOUR), FLOOR(stamp TO MINUTE), FLOOR(stamp TO SECOND), TIMESTAMPDIFF(MINUTE, TIMESTAMP '1988-04-17 00:00:00', stamp) FROM skipped"))
        .hasToString("[[1988-04-17 02:00:00, 1988-04-17 02:30:00, 1988-04-17 02:30:00, 150]]");
    LocalDateTime start = LocalDateTime.now(ZoneOffset.UTC).minusSeconds(1);
    List<String> now = query("SELECT CURRENT_TIMESTAMP, CURRENT_DATE FROM days").get(0);
    assertThat(LocalDateTime.parse(now.get(0).replace(' ', 'T')))
        .isBetween(start, LocalDateTime.now(ZoneOffset.UTC));
    assertThat(now.get(0)).startsWith(now.get(1));
  }
}
