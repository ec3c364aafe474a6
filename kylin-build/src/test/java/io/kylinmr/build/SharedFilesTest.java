package io.kylinmr.build;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.reflect.Reflection;
import io.kylinmr.build.testing.LocalFolder;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.workspace.SharedFolder;
import io.kylinmr.spi.workspace.Workspace;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Equal dictionaries and snapshots of segments, beside cleanups. */
class SharedFilesTest {
  private static final String NAME = "snapshot-DEFAULT.L.bin";
  private static final byte[] ROWS = noise(1);

  @TempDir Path root;
  private Workspace workspace;

  @BeforeEach
  void open() {
    workspace = new Workspace(() -> new LocalFolder(root));
  }

  private static byte[] noise(long seed) {
    byte[] bytes = new byte[5000];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }

  private static CleanupTarget cleanupOf(Workspace workspace) {
    return workspace.cleanupTargets().get(0);
  }

  private List<Path> sharedFiles() throws IOException {
    try (Stream<Path> all = Files.walk(root.resolve("shared"))) {
      return all.filter(Files::isRegularFile).toList();
    }
  }

  @Test
  void equalFilesAreStoredOnceAndGoWithTheLastSegment() throws IOException {
    workspace.contents("a").write(NAME, noise(2));
    for (String id : List.of("a", "b")) {
      workspace.contents(id).write(NAME, ROWS);
      workspace.contents(id).write("dictionary-0.bin", new byte[9]);
      assertThat(workspace.contents(id).names()).containsExactly("dictionary-0.bin", NAME);
      assertThat(workspace.segmentFolder(id).bytes()).isEqualTo(9);
    }
    CleanupTarget cleanup = cleanupOf(workspace);
    assertThat(cleanup.deleteUnused().values()).containsExactly(5000L);
    assertThat(cleanup.unused(Set.of("a"))).isEmpty();
    assertThat(cleanup.unused(Set.of("a", "b"))).hasSize(1);

    workspace.segmentFolder("a").delete();
    assertThat(cleanup.deleteUnused()).isEmpty();
    assertThat(workspace.contents("b").read(NAME)).isEqualTo(ROWS);
    workspace.segmentFolder("b").delete();
    assertThat(cleanup.deleteUnused()).hasSize(1);
    assertThat(sharedFiles()).isEmpty();
  }

  @Test
  void aReleasedSegmentsOwnFileHasTheSameDigest() throws IOException {
    workspace.segmentFolder("released").write(NAME, ROWS);
    workspace.contents("new").write(NAME, ROWS);
    assertThat(workspace.contents("released").read(NAME)).isEqualTo(ROWS);
    assertThat(workspace.contents("released").digest(NAME))
        .isEqualTo(workspace.contents("new").digest(NAME));
  }

  @Test
  void damageIsNamedAndOneRebuildMendsItForAll() throws IOException {
    workspace.contents("a").write(NAME, ROWS);
    Path copy = Iterables.getOnlyElement(sharedFiles());
    Files.write(copy, noise(3));
    assertThatThrownBy(() -> workspace.contents("a").read(NAME))
        .hasMessageContainingAll(NAME + " is damaged", copy.getParent().toString());

    workspace.contents("b").write(NAME, ROWS);
    assertThat(workspace.contents("a").read(NAME)).isEqualTo(ROWS);

    workspace.segmentFolder("../shared").delete();
    assertThat(workspace.contents("a").exists(NAME)).isFalse();
    assertThatThrownBy(() -> workspace.contents("a").read(NAME))
        .hasMessageContaining(NAME + " is missing");
  }

  @Test
  void aCopyThatCannotBeReadDoesNotHideTheOneThatARebuildAdds() throws IOException {
    workspace.contents("a").write(NAME, ROWS);
    Path copy = Iterables.getOnlyElement(sharedFiles());
    Files.delete(copy);
    // A folder fails to be read, as a file with a bad block does. This name is tried first.
    String digest = workspace.contents("a").digest(NAME);
    Files.createDirectory(copy.resolveSibling(digest + "." + new UUID(0, 0)));
    assertThatThrownBy(() -> workspace.contents("a").read(NAME)).isInstanceOf(IOException.class);

    workspace.contents("b").write(NAME, ROWS);

    assertThat(workspace.contents("a").read(NAME)).isEqualTo(ROWS);
    assertThat(workspace.contents("b").read(NAME)).isEqualTo(ROWS);
  }

  /**
   * Two writers and two cleanups take turns at random, one file operation each, and some are
   * killed. The content starts as garbage, which is when a cleanup wants it.
   */
  @Test
  @Timeout(120)
  void noOrderOfWritersAndCleanupsLosesAFile() throws Exception {
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (long seed = 0; seed < 150; seed++) {
        workspace.contents("old").write(NAME, ROWS);
        workspace.segmentFolder("old").delete();
        Turns turns = new Turns(new Random(seed), 4);
        List<Callable<String>> actors = new ArrayList<>();
        for (int actor = 0; actor < 4; actor++) {
          actors.add(turns.actor(actor, root, actor < 2 ? "new" + actor : null));
        }
        for (Future<String> written : threads.invokeAll(actors)) {
          if (written.get() != null) {
            assertThat(workspace.contents(written.get()).read(NAME))
                .as("seed %d", seed)
                .isEqualTo(ROWS);
          }
        }
        workspace.segmentFolder("").delete();
        cleanupOf(workspace).deleteUnused();
        assertThat(sharedFiles()).as("seed %d", seed).isEmpty();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  /** Lets one actor run at a time. It keeps its turn for a while, so that others stall long. */
  private static final class Turns {
    private final Random random;
    private final List<Integer> living;
    private int turn;

    Turns(Random random, int actors) {
      this.random = random;
      living = new ArrayList<>(IntStream.range(0, actors).boxed().toList());
      turn = random.nextInt(actors);
    }

    /** Writes a segment and gives its id, or without one cleans up. Null if it was killed. */
    Callable<String> actor(int actor, Path root, String segment) {
      Workspace own = new Workspace(() -> takingTurns(actor, new LocalFolder(root)));
      return () -> {
        try {
          if (segment == null) {
            cleanupOf(own).deleteUnused();
          } else {
            own.contents(segment).write(NAME, ROWS);
          }
          return segment;
        } catch (CancellationException killed) {
          return null;
        } finally {
          end(actor);
        }
      };
    }

    private SharedFolder takingTurns(int actor, SharedFolder real) {
      return Reflection.newProxy(
          SharedFolder.class,
          (self, method, arguments) -> {
            if (method.getName().equals("child")) {
              return takingTurns(actor, real.child((String) arguments[0]));
            } else if (!method.getName().equals("describe")) {
              await(actor);
            }
            try {
              return method.invoke(real, arguments);
            } catch (InvocationTargetException e) {
              throw e.getCause();
            }
          });
    }

    private synchronized void await(int actor) throws InterruptedException {
      if (turn == actor && random.nextInt(4) == 0) {
        passOn();
      }
      while (turn != actor) {
        wait();
      }
      if (random.nextInt(80) == 0) {
        throw new CancellationException();
      }
    }

    private synchronized void end(int actor) {
      living.remove(Integer.valueOf(actor));
      if (!living.isEmpty()) {
        passOn();
      }
    }

    private void passOn() {
      turn = living.get(random.nextInt(living.size()));
      notifyAll();
    }
  }
}
