package io.kylinmr.server.build;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.io.MoreFiles;
import com.google.common.reflect.Reflection;
import io.kylinmr.catalog.AccessRule;
import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Hold;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.stored.SegmentFiles;
import io.kylinmr.cube.testing.StoredCells;
import io.kylinmr.dict.Fingerprints;
import io.kylinmr.imports.HiveImporter;
import io.kylinmr.job.Job;
import io.kylinmr.job.Status;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.error.NotFoundException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.MetadataStore;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.query.api.QueryRequest;
import io.kylinmr.server.Kylin;
import io.kylinmr.service.backup.Backups;
import io.kylinmr.service.backup.InstallationStores;
import io.kylinmr.service.build.BuildRequest;
import io.kylinmr.service.security.Groups;
import io.kylinmr.service.security.Holder;
import io.kylinmr.service.security.Role;
import io.kylinmr.service.security.Rules;
import io.kylinmr.service.security.Users;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.imports.ImportFile;
import io.kylinmr.spi.imports.ImportOptions;
import io.kylinmr.spi.imports.Importer;
import io.kylinmr.spi.storage.SegmentTable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One installation is saved while it changes, and then restored into a second, on real HBase. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(300)
class BackupTest {
  /** Stands between a backup or a restore and the metadata store. */
  @FunctionalInterface
  private interface Wire {
    Object pass(Object[] arguments, Callable<Object> send) throws Exception;
  }

  private static final String CUBE = "Visits";
  private static final String BY_SHOP =
      "select name, sum(twice), count(distinct loud) from visits left join shops on shop = id group by name order by 2";
  private static final String ANSWER = "[[south, 4, 1], [north, 26, 2]]";
  private static final String CORRECTED = "[[south, 4, 1], [north, 82, 2]]";

  private final SettableClock clock = new SettableClock();
  private final Map<String, StoredCells> savedCells = new HashMap<>();
  private Path folder;
  private Path backup;
  private Job failed;
  private Installation target;

  @BeforeAll
  void saveWhileAMergePublishesAndCleanupRuns(@TempDir Path folder) throws Exception {
    this.folder = folder;
    backup = folder.resolve("backups/of monday");
    try (Installation source = new Installation(folder.resolve("source"), clock)) {
      Kylin kylin = source.kylin();
      fill(source);
      for (Segment segment : source.segments(CUBE)) {
        savedCells.put(segment.id(), cellsOf(kylin, segment));
      }
      Backups.Summary summary =
          backupsOf(
                  kylin,
                  (arguments, send) -> {
                    // The users are read after the cubes' states, and before any segment.
                    if (arguments[0].equals("users") && source.segments(CUBE).size() > 1) {
                      finish(kylin, kylin.merges().submit(range("2024-01-01", "2024-01-05")));
                      clock.advance(Duration.ofDays(8));
                      kylin.cleanup().deleteAll();
                    }
                    return send.call();
                  })
              .take(backup);
      assertThat(source.segments(CUBE)).hasSize(1);
      assertThat(summary.tables()).isEqualTo(2);
      assertThat(summary.segments()).isEqualTo(2);
      assertThat(answer(kylin)).isEqualTo(ANSWER);
      List<Path> snapshots =
          savedCells.keySet().stream()
              .map(id -> backup.resolve("segments/" + id + "/files/snapshot-DEFAULT.SHOPS.bin"))
              .toList();
      assertThat(snapshots.get(0)).hasSameBinaryContentAs(onlySharedFile("source"));
      assertThat(Files.isSameFile(snapshots.get(0), snapshots.get(1))).isTrue();
      aDamagedSegmentFailsTheBackupAndLeavesNoFiles(source);
    }
    target = new Installation(folder.resolve("target"));
  }

  /** Leaves a ready segment, an empty one, a retired one, and one whose build has failed. */
  private void fill(Installation source) throws Exception {
    Kylin kylin = source.kylin();
    load(
        kylin,
        "visits",
        Map.of(),
        "d,shop,who,v\n2024-01-01,1,ann,1\n2024-01-01,2,bob,2\n2024-01-02,1,bob,4\n2024-01-02,1,ann,8");
    // Enough for its snapshot to be stored once for all segments, also in the backup.
    String unvisited =
        IntStream.range(3, 2000)
            .mapToObj(id -> "\n" + id + ",shop " + Fingerprints.mix(id))
            .collect(Collectors.joining());
    load(kylin, "shops", Map.of(), "id,name\n1,north\n2,south" + unvisited);
    source.hive("create table not_imported(n int)");
    source.define(
        CUBE,
        ", 'partition_desc': {'partition_date_column': 'D'}, 'lookups': [{'table': 'DEFAULT.SHOPS', 'join': {'type': 'left', 'primary_key': ['ID'], 'foreign_key': ['SHOP']}}]"
            + ", 'computed_columns': [{'columnName': 'LOUD', 'expression': 'UPPER(WHO)'}, {'columnName': 'TWICE', 'expression': 'V * 2'}]",
        """
        'dimensions': ['D', 'LOUD', {'table': 'SHOPS', 'derived': ['NAME']}], 'measures': ['SUM(V * 2)'], 'keep_rows': true,
        'override_kylin_properties': {'kylin.storage.hbase.min-region-count': '2',
          'kylin.storage.hbase.compression-codec': 'gz', 'kylin.cube.algorithm': 'inmem'}
        """,
        "visits",
        "shops");
    finish(kylin, kylin.builds().submit(range("2024-01-01", "2024-01-03")));
    // Its twin's cells are in a table that is named for another segment.
    finish(kylin, kylin.staleness().refreshLookup(range(null, null), null));
    finish(kylin, kylin.builds().submit(range(null, "2024-01-05")));
    finish(kylin, kylin.merges().submit(range("2024-01-01", "2024-01-05")));
    kylin.admin().rollback(CUBE, null, "ann");
    source.hive("alter table visits rename to away");
    failed = source.build(range(null, "2024-01-06"));
    assertThat(failed.status()).isEqualTo(Status.ERROR);
    source.hive("alter table away rename to visits");
    Users users = new Users(kylin.metadata(), 1);
    users.setFirstPassword("the old one");
    users.add("ann", "ann's password", false);
    users.grant("ann", "test", Role.QUERY);
    new Groups(users).add("temps");
    new Groups(users).edit("temps", Map.of("ann", true), Map.of());
    new Rules(users, kylin.catalog())
        .add("test", new Holder(true, "temps"), AccessRule.Kind.DENY, "SHOPS", List.of(), "");
  }

  private void aDamagedSegmentFailsTheBackupAndLeavesNoFiles(Installation source) throws Exception {
    Kylin kylin = source.kylin();
    Segment segment = source.segments(CUBE).get(0);
    SegmentFiles files = kylin.workspace().files(segment.id());
    Path refused = folder.resolve("refused");
    kylin
        .storage()
        .createTable(
            new SegmentTable(
                segment.id(), 1, files.definition().measureGroups(), Settings.DEFAULTS));
    assertThatThrownBy(() -> kylin.backups().take(refused))
        .hasMessageContainingAll(segment.name(), CUBE, "Storage has 0 bytes of a run of kept rows");
    Files.delete(onlySharedFile("source"));
    assertThatThrownBy(() -> kylin.backups().take(refused))
        .hasMessageContaining("snapshot-DEFAULT.SHOPS.bin is missing");
    assertThat(refused).isEmptyDirectory();
  }

  @AfterAll
  void close() throws IOException {
    target.close();
  }

  @Test
  void aRestoreThatDiesAtEveryWriteBesideCleanupEndsWithTheSameAnswers() throws Exception {
    Kylin kylin = target.kylin();
    new Users(kylin.metadata(), 1).setFirstPassword("the new one");
    aSegmentThatIsStoredAlreadyIsNotOverwritten(kylin);
    int runs = 0;
    do {
      Backups dying = backupsOf(kylin, dyingAtSecondWrite(kylin.metadata(), runs % 2 == 1));
      assertThatThrownBy(() -> dying.restore(backup)).hasMessage("power cut");
      assertThat(kylin.cleanup().deleteAll()).isEmpty();
      if (!kylin.catalog().projects().isEmpty()) {
        assertThat(answer(kylin)).isEqualTo(ANSWER);
      }
      if (runs++ == 0) {
        anotherBackupIsNotMixedIn(kylin);
      }
    } while (!Backups.arrivingSegments(kylin.metadata()).isEmpty());

    // Two segments, the cube, four jobs, two inferred tables, the users, the catalog and the end.
    // Each dies twice.
    assertThat(runs).isEqualTo(2 * 12);
    assertThat(answer(kylin)).isEqualTo(ANSWER);
    Cube cube = kylin.cubes().get(CUBE);
    assertThat(cube.segments()).hasSize(savedCells.size());
    for (Segment segment : cube.segments()) {
      assertThat(cellsOf(kylin, segment)).isEqualTo(savedCells.get(segment.id()));
      assertThat(kylin.jobs().get(segment.jobId()).status()).isEqualTo(Status.FINISHED);
      assertThat(cube.holdOn(segment)).contains(Hold.Reason.MERGE_UNDONE);
    }
    assertThat(kylin.storage().list())
        .as("the tables with this installation's tag")
        .map(CleanupTarget.Item::owner)
        .containsExactlyInAnyOrderElementsOf(savedCells.keySet());
    assertThatThrownBy(() -> kylin.jobs().get(failed.id())).isInstanceOf(NotFoundException.class);
    assertThatThrownBy(() -> kylin.admin().rollback(CUBE, null, "ann"))
        .hasMessageContaining("nothing to roll back");
    assertThat(kylin.users().isAdminPassword("the new one")).isTrue();
    assertThat(kylin.users().list())
        .anyMatch(
            user ->
                user.name().equals("ann") && user.sees("test") && user.groups().contains("temps"));
    assertThat(new Rules(kylin.users(), kylin.catalog()).list())
        .map(rule -> rule.holder() + " " + rule.access().table())
        .containsExactly("group temps DEFAULT.SHOPS");
    assertThatThrownBy(() -> kylin.backups().restore(backup))
        .isInstanceOf(ConflictException.class)
        .hasMessageContaining("has had definitions applied");

    aDayIsCorrectedInTheRestoredTable(kylin);
    finish(kylin, kylin.merges().submit(range(null, null)));
    assertThat(answer(kylin)).isEqualTo(CORRECTED);
    assertThat(onlySharedFile("target")).isNotEmptyFile();
  }

  private Path onlySharedFile(String installation) throws IOException {
    try (Stream<Path> all = Files.walk(folder.resolve(installation).resolve("cubes/shared"))) {
      return Iterables.getOnlyElement(all.filter(Files::isRegularFile).toList());
    }
  }

  private void aDayIsCorrectedInTheRestoredTable(Kylin kylin) throws Exception {
    assertThat(kylin.hive().tables("default"))
        .map(TableName::name)
        .containsExactly("SHOPS", "VISITS");
    assertThat(kylin.staleness().refresh(range(null, null), false)).isEmpty();
    load(
        kylin, "visits", Map.of("start", "2024-01-02", "end", "2024-01-03"), "2024-01-02,1,bob,40");
    finish(kylin, Iterables.getOnlyElement(kylin.staleness().refresh(range(null, null), false)));
    assertThat(answer(kylin)).isEqualTo(CORRECTED);
  }

  private void load(Kylin kylin, String table, Map<String, String> range, String text)
      throws Exception {
    Path file = Files.writeString(folder.resolve(table + ".csv"), text);
    ImportOptions options = new ImportOptions(range, ImportOptions.Wording.FLAGS);
    kylin
        .tables()
        .importFiles(
            "test",
            List.of(new ImportFile(file, table, options)),
            null,
            range.isEmpty() ? Importer.Mode.CREATE : Importer.Mode.REPLACE_RANGE);
  }

  private void aSegmentThatIsStoredAlreadyIsNotOverwritten(Kylin kylin) throws Exception {
    String id = savedCells.keySet().iterator().next();
    kylin.storage().createTable(new SegmentTable(id, 1, List.of(), Settings.DEFAULTS));
    assertThatThrownBy(() -> kylin.backups().restore(backup))
        .hasMessageContainingAll(kylin.storage().tableName(id), "cleanup --delete");
    assertThat(kylin.cleanup().deleteAll()).hasSize(1);
  }

  private void anotherBackupIsNotMixedIn(Kylin kylin) throws Exception {
    Path other = folder.resolve("other");
    kylin.backups().take(other);
    assertThatThrownBy(() -> kylin.backups().restore(other))
        .hasMessageContainingAll("unfinished", backup.toString());
  }

  /** A run's first write only announces it, so each run gets one step further at most. */
  private static Wire dyingAtSecondWrite(MetadataStore store, boolean afterItTookEffect) {
    AtomicInteger writes = new AtomicInteger();
    return (arguments, send) -> {
      boolean changes =
          arguments.length > 1
              && arguments[1].equals(
                  store.get((String) arguments[0]).map(MetadataStore.Entry::version).orElse(0L));
      if (!changes || writes.incrementAndGet() < 2) {
        return send.call();
      }
      if (afterItTookEffect) {
        send.call();
      }
      throw new IOException("power cut");
    };
  }

  @ParameterizedTest
  @CsvSource({
    "blocks.bin, flip, does not match its checksum",
    "blocks.bin, cut, bytes",
    "snapshot-DEFAULT.SHOPS.bin, delete, is missing",
    "table.json, delete, is missing",
    "visits.txt, delete, is missing",
    "users.txt, flip, does not match its checksum",
    "visits.txt, double, is not in the manifest",
    "manifest.json, delete, never finished",
    "manifest.json, cut, is damaged",
    "manifest.json, upgrade, format version 3"
  })
  void aFaultyFileIsNamedAndNothingChanges(
      String name, String fault, String reason, @TempDir Path scratch) throws Exception {
    Path copy = scratch.resolve("copy");
    Path victim = null;
    for (Path path : MoreFiles.fileTraverser().depthFirstPreOrder(backup)) {
      Path copied = Files.copy(path, copy.resolve(backup.relativize(path)));
      victim = copied.endsWith(name) ? copied : victim;
    }
    byte[] bytes = Files.readAllBytes(victim);
    switch (fault) {
      case "flip" -> {
        bytes[bytes.length / 2] ^= 1;
        Files.write(victim, bytes);
      }
      case "cut" -> Files.write(victim, Arrays.copyOf(bytes, bytes.length - 1));
      case "double" -> Files.copy(victim, victim.resolveSibling("more-" + name));
      case "upgrade" ->
          Files.writeString(
              victim, new String(bytes, UTF_8).replace("_version\":2", "_version\":3"));
      default -> Files.delete(victim);
    }

    Path data = scratch.resolve("data");
    try (Kylin kylin = Kylin.open(data, Settings.DEFAULTS)) {
      List<Path> before = ImmutableList.copyOf(MoreFiles.fileTraverser().breadthFirst(data));
      assertThatThrownBy(() -> kylin.backups().restore(copy))
          .isInstanceOf(InvalidInputException.class)
          .hasMessageContainingAll(name, reason);
      assertThat(MoreFiles.fileTraverser().breadthFirst(data))
          .containsExactlyInAnyOrderElementsOf(before);
    }
  }

  @Test
  void aBackupIsPrivateAndOverwritesNothing() throws IOException {
    for (Path path : MoreFiles.fileTraverser().breadthFirst(backup)) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .endsWith("------");
    }
    Backups backups = target.kylin().backups();
    assertThatThrownBy(() -> backups.take(backup)).hasMessageContaining("overwrites nothing");
    assertThatThrownBy(() -> backups.take(folder.resolve("target/tmp/backup")))
        .hasMessageContaining("inside the data folder");
    assertThat(backups.check(backup).segments()).isEqualTo(2);
  }

  @Test
  void otherUsersAreNotMixedWithThoseOfABackup(@TempDir Path data) throws IOException {
    try (Kylin kylin = Kylin.open(data, Settings.DEFAULTS)) {
      new Users(kylin.metadata(), 1).add("ann", "another ann", false);
      assertThatThrownBy(() -> kylin.backups().restore(backup))
          .hasMessageContaining("users besides ADMIN");
    }
  }

  private Backups backupsOf(Kylin kylin, Wire wire) {
    MetadataStore store =
        Reflection.newProxy(
            MetadataStore.class,
            (proxy, method, arguments) ->
                wire.pass(arguments, () -> method.invoke(kylin.metadata(), arguments)));
    return new Backups(
        new InstallationStores(
            store,
            kylin.cubes(),
            kylin.catalog(),
            kylin.workspace(),
            kylin.storage(),
            new HiveImporter(kylin.hive(), folder.resolve("unfinished")).copies(),
            kylin.settings()),
        kylin.folder().temporary(),
        clock);
  }

  private static BuildRequest range(String start, String end) {
    return new BuildRequest(CUBE, start, end, false, Map.of(), "ann");
  }

  private static void finish(Kylin kylin, Job job) throws Exception {
    assertThat(kylin.jobs().await(job.id()).failure()).isNull();
  }

  private static String answer(Kylin kylin) throws Exception {
    return kylin.queries().execute(QueryRequest.of("test", BY_SHOP)).rows().toString();
  }

  private static StoredCells cellsOf(Kylin kylin, Segment segment) throws IOException {
    return StoredCells.read(
        kylin.workspace().files(segment.id()), kylin.storage(), segment.contents().table());
  }
}
