package io.kylinmr.advisor;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.advisor.log.LoggedQuery;
import io.kylinmr.advisor.log.QueryLog;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.FileMetadataStore;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.query.api.UnanswerableException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The log is bounded, outlives its server, and can be shared. */
class QueryLogTest {
  private MetadataStore store;

  @BeforeEach
  void open(@TempDir Path folder) {
    store = new FileMetadataStore(folder);
  }

  @Test
  void theNewestAreKeptInAFixedNumberOfDocuments() throws IOException {
    for (int start = 0; start < 1500; start += 150) {
      try (QueryLog log = logOf(450)) {
        IntStream.range(start, start + 150)
            .forEach(time -> log.add("Shop", query(time, "select 1")));
      }
    }
    try (QueryLog log = logOf(450)) {
      assertThat(log.read("shop"))
          .extracting(LoggedQuery::time)
          .isEqualTo(LongStream.range(0, 450).mapToObj(age -> 1499 - age).toList());
      assertThat(store.list("query-log")).hasSize(4);
      log.add("shop2", query(1, "select '" + "x".repeat(100_000) + "'"));
      log.forget("SHOP");
      assertThat(log.read("shop")).isEmpty();
      assertThat(log.read("shop2"))
          .singleElement()
          .matches(query -> query.sql().length() == 100_001 && !query.isSqlWhole());
    }
  }

  @Test
  void longQueriesPushNothingOutAndCostOnlyTheirOwnUsersText() throws IOException {
    String sql = "x".repeat(90_000);
    try (QueryLog log = logOf(450)) {
      log.add("shop", LoggedQuery.stopped(0, "bob", sql, Duration.ZERO));
      IntStream.range(1, 450).forEach(time -> log.add("shop", query(time, sql)));

      List<LoggedQuery> kept = log.read("shop");
      assertThat(kept)
          .extracting(LoggedQuery::time)
          .isEqualTo(LongStream.range(0, 450).mapToObj(age -> 449 - age).toList());
      assertThat(kept.get(449).sql()).isEqualTo(sql);
      assertThat(kept).allMatch(query -> query.isSqlWhole() == query.sql().equals(sql));
      // Each of three pages has room for four.
      assertThat(kept).filteredOn(LoggedQuery::isSqlWhole).hasSizeLessThanOrEqualTo(12);

      log.add("shop", query(450, sql));
      assertThat(log.read("shop").get(0).sql()).isEqualTo(sql);
    }
  }

  @Test
  void serversThatWriteAtOnceLoseNothing() throws IOException {
    CompletableFuture.allOf(
            IntStream.range(0, 3)
                .mapToObj(
                    server ->
                        CompletableFuture.runAsync(
                            () -> write(server), work -> new Thread(work).start()))
                .toArray(CompletableFuture[]::new))
        .join();
    try (QueryLog log = logOf(1000)) {
      assertThat(log.read("shop")).hasSize(900).doesNotHaveDuplicates();
    }
  }

  private void write(int server) {
    for (int start = 300 * server; start < 300 * (server + 1); start += 60) {
      try (QueryLog log = logOf(1000)) {
        IntStream.range(start, start + 60)
            .forEach(time -> log.add("shop", query(time, "select 1")));
      }
    }
  }

  @Test
  void aLimitOfZeroStoresNothing() throws IOException {
    try (QueryLog log = logOf(0)) {
      log.add("shop", query(1, "select 1"));
    }
    assertThat(store.list("query-log")).isEmpty();
  }

  @Test
  void versionOneIsRead() throws IOException {
    store.compareAndSet(
        "query-log/shop",
        MetadataStore.ABSENT,
        """
        {"format": "query-log", "format_version": 1, "content": {"number": 0, "queries": [
          {"time": 7, "user": "ann", "sql": "select 1", "outcome": "ANSWERED", "reason": null, "duration_ms": 3, "rows_returned": 2,
           "scans": [{"cube": "c", "cuboid": 3, "stored": ["F.A", "F.B"], "needed": ["F.B"], "filtered": [], "cells": 9}]}]}}
        """);
    try (QueryLog log = logOf(10)) {
      LoggedQuery.Scan scan =
          new LoggedQuery.Scan(
              "c", 3, List.of("F.A", "F.B"), List.of("F.B"), List.of(), 9, false, List.of());
      assertThat(log.read("shop"))
          .containsExactly(
              new LoggedQuery(
                  7,
                  "ann",
                  "select 1",
                  LoggedQuery.Outcome.ANSWERED,
                  null,
                  3,
                  2,
                  List.of(scan),
                  List.of(),
                  ""));
    }
  }

  private QueryLog logOf(int entries) {
    return new QueryLog(
        store, Settings.of(Map.of(AdvisorSettings.LOG_ENTRIES.key(), Integer.toString(entries))));
  }

  private static LoggedQuery query(long time, String sql) {
    return LoggedQuery.of(time, "ann", sql, Duration.ZERO, new UnanswerableException("No cube"));
  }
}
