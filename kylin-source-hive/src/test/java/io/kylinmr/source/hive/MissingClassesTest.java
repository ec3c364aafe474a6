package io.kylinmr.source.hive;

import static io.kylinmr.source.hive.Fixtures.HIVE;
import static io.kylinmr.source.hive.Fixtures.SOURCE;
import static io.kylinmr.source.hive.Fixtures.flat;
import static io.kylinmr.source.hive.Fixtures.folder;
import static io.kylinmr.source.hive.Fixtures.model;
import static io.kylinmr.source.hive.Fixtures.refs;
import static io.kylinmr.source.hive.Fixtures.row;
import static io.kylinmr.source.hive.Fixtures.textTable;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.kylinmr.job.Failure;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.table.Table;
import io.kylinmr.spi.source.FlatTable;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.StorageDescriptor;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table that needs a jar of its site fails on every path, by the name of what is missing. */
class MissingClassesTest {
  @BeforeAll
  static void createDatabase() throws Exception {
    HIVE.run("CREATE DATABASE lacking");
  }

  private static void assertNamed(String missing, ThrowingCallable work) {
    Throwable thrown = catchThrowable(work);
    assertThat(thrown).isNotNull();
    Failure failure = Failure.of(thrown);
    assertThat(failure.message()).contains(missing).containsOnlyOnce("site-jars");
    assertThat(failure.blamesInput()).as("%s", failure).isTrue();
  }

  private static void assertNoPathReads(Table table, String missing) {
    FlatTable flat = flat(model(table, ""), refs("F", table));
    assertNamed(
        missing,
        () -> {
          assertThat(DirectRows.read(flat, 99)).isEmpty();
          SOURCE.createFlatTable(flat, new Fixtures.Report());
        });
    assertNamed(missing, () -> HIVE.runScript("SELECT * FROM " + table.name(), 9));
    assertNamed(missing, () -> HIVE.select("SELECT SUM(id) FROM " + table.name(), 9));
  }

  @Test
  void aCompressedFileIsNeverReadAsText() throws Exception {
    Table table = textTable("lacking.packed", "id int", List.of(row(1)));
    Files.writeString(folder(table.name()).resolve("more.lzo"), "2\n");

    assertNoPathReads(table, "more.lzo needs the codec LzopCodec");
    // On YARN the message is taken from the cause of the job's failure.
    assertThat(catchThrowable(() -> HIVE.run("SELECT SUM(id) FROM lacking.packed")))
        .rootCause()
        .isInstanceOf(InvalidInputException.class)
        .hasMessageContaining("more.lzo needs the codec");
  }

  @ParameterizedTest
  @CsvSource({
    "serde, example.Rows, example.Rows",
    "format, example.Format, example.Format",
    "location, s3a://bucket/rows, org.apache.hadoop.fs.s3a.S3AFileSystem",
    "scheme, s3://bucket/rows, no file system for s3://"
  })
  void aClassIsNamedWithTheFolder(String part, String value, String missing) throws Exception {
    Table table = textTable("lacking.by_" + part, "id int", List.of(row(1)));
    HIVE.askMetastore(
        metastore -> {
          var stored = metastore.getMSC().getTable("lacking", "by_" + part);
          StorageDescriptor storage = stored.getSd();
          switch (part) {
            case "serde" -> storage.getSerdeInfo().setSerializationLib(value);
            case "format" -> storage.setInputFormat(value);
            default -> storage.setLocation(value);
          }
          // Or the metastore would list its files.
          stored.putToParameters("DO_NOT_UPDATE_STATS", "true");
          metastore.getMSC().alter_table("lacking", "by_" + part, stored);
          return part;
        });

    assertNoPathReads(table, missing);
  }

  @Test
  void aClassThatOnlyTheMetastoreLacksNeedsNoSiteJar() {
    IOException remote = new IOException("ClassNotFoundException: Class java.util.List not found");
    Throwable thrown =
        catchThrowable(
            () ->
                HIVE.askMetastore(
                    metastore -> {
                      throw remote;
                    }));
    assertThat(thrown).isSameAs(remote);
  }
}
