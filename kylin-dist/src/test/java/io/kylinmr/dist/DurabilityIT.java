package io.kylinmr.dist;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Follows an embedded server's system calls, to see what a power cut or another user would find.
 */
@Timeout(1800)
class DurabilityIT {
  private static final Pattern QUOTED = Pattern.compile("\"([^\"]*)\"");
  private static final String STRACE =
      "strace -f --seccomp-bpf -qq -z -y -e signal=none -e trace=/^(open|mkdir|rename|f(data)?sync) -o";

  /** Files whose bytes, and files or folders whose names, are only in the page cache. */
  private final Set<Path> unsyncedBytes = new HashSet<>();

  private final Set<Path> unsyncedNames = new HashSet<>();
  private final Set<Path> made = new HashSet<>();

  @ParameterizedTest(name = "in the shared table: {0}")
  @ValueSource(booleans = {true, false})
  void aSegmentIsOnDiskBeforeItIsPublishedAndNothingIsWrittenInPublic(
      boolean shared, @TempDir Path folder) throws Exception {
    Path data = folder.toRealPath().resolve("data");
    Path trace = folder.resolve("trace");
    List<String> traced = new ArrayList<>(List.of(STRACE.split(" ")));
    traced.addAll(List.of(trace.toString(), Shell.KYLIN, "-Dkylin.server.port=0"));
    traced.add("-Dkylin.storage.hbase.shared-table-segment-mb=" + (shared ? 64 : 0));
    WatchedServer server = new WatchedServer(new Shell(data, traced), List.of(), data);
    Shell shell = new Shell(data);
    JsonNode segment;
    server.launch();
    try {
      server.get("/admin/server");
      new Orders("DURABILITY_TEST", 1).install(shell, Map.of());
      shell.run("build", Orders.CUBE, "--every", "1d", "--end", Orders.FIRST_DAY.plusDays(2));
      shell.run("merge", Orders.CUBE);
      segment = Iterables.getOnlyElement(server.get("/cubes/" + Orders.CUBE).path("segments"));
    } finally {
      server.kill();
    }

    List<String> calls = Files.readAllLines(trace);
    String publishing = data.resolve("metadata/cube/orders.txt") + "\"";
    int published =
        IntStream.range(0, calls.size())
            .filter(i -> calls.get(i).contains("rename") && calls.get(i).contains(publishing))
            .max()
            .orElseThrow();
    calls.subList(0, published).forEach(this::replay);
    Path tables = data.resolve("hbase/data/data/default");
    String table =
        shared
            ? Iterables.getOnlyElement(List.of(tables.toFile().list()))
            : segment.path("storage_location_identifier").asText();
    if (shared) {
      assertThat(
              Lists.reverse(calls.subList(0, published)).stream()
                  .takeWhile(call -> !call.contains("load-started")))
          .as("A sync of HBase's log, which has the cells")
          .anyMatch(call -> call.matches("\\d+ +f(data)?sync\\(.*/hbase/data/WALs/.*/.*"));
    }
    List<Path> needed = new ArrayList<>();
    needed.addAll(
        reaching(data.resolve("cubes/segments").resolve(segment.path("uuid").asText()), data));
    needed.addAll(reaching(tables.resolve(table), data));
    assertThat(needed).anyMatch(path -> path.toString().contains(".tableinfo"));
    assertThat(made).containsAll(needed);
    assertThat(needed).doesNotContainAnyElementsOf(Sets.union(unsyncedBytes, unsyncedNames));
    assertThat(Sets.union(unsyncedBytes, unsyncedNames))
        .as("What HBase needs to find the table")
        .noneMatch(path -> path.startsWith(data.resolve("hbase/data")) && Files.exists(path));

    // A merge's job files hold HBase's secret.
    assertThat(made).anyMatch(path -> path.endsWith("job.xml"));
    assertThat(made)
        .filteredOn(
            path -> !path.startsWith(data) && !path.startsWith("/proc") && !path.startsWith("/dev"))
        .allMatch(
            path ->
                path.startsWith(Shell.ROOT.toAbsolutePath().normalize())
                    || path.toString().contains("hsperfdata"));
    assertThat(Files.getPosixFilePermissions(data))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
  }

  private void replay(String call) {
    List<Path> paths = QUOTED.matcher(call).results().map(name -> Path.of(name.group(1))).toList();
    if (call.matches("\\d+ +f(data)?sync\\(.*")) {
      Path synced = Path.of(call.substring(call.indexOf('<') + 1, call.lastIndexOf('>')));
      unsyncedBytes.remove(synced);
      unsyncedNames.removeIf(path -> synced.equals(path.getParent()));
    } else if (call.matches("\\d+ +rename.*")) {
      for (Set<Path> known : List.of(made, unsyncedBytes, unsyncedNames)) {
        List<Path> moved = known.stream().filter(path -> path.startsWith(paths.get(0))).toList();
        moved.forEach(known::remove);
        moved.forEach(path -> known.add(paths.get(1).resolve(paths.get(0).relativize(path))));
      }
      unsyncedNames.add(paths.get(1));
    } else if (call.matches("\\d+ +mkdir.*")) {
      made.add(paths.get(0));
      unsyncedNames.add(paths.get(0));
    } else if (call.contains("O_CREAT")) {
      Path file = Path.of(call.substring(call.lastIndexOf('<') + 1, call.lastIndexOf('>')));
      made.add(file);
      unsyncedNames.add(file);
      unsyncedBytes.add(file);
    }
  }

  /** Everything in a folder, and the folders that lead to it. */
  private static List<Path> reaching(Path folder, Path top) throws IOException {
    try (Stream<Path> inside = Files.walk(folder)) {
      return Stream.concat(
              inside, Stream.iterate(folder, path -> path.startsWith(top), Path::getParent))
          .toList();
    }
  }
}
