package io.kylinmr.server.build;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import io.kylinmr.build.testing.StreamRecords;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.type.DataType;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.File;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;

/**
 * Rows that travel in their splits, for tasks in another process. Each task demands a password.
 *
 * @param marks a folder where tasks leave a file for each thing that they have done
 */
record CarriedRows(TestCube cube, int count, Fault fault, Path marks)
    implements TaskInput<RowBatch> {
  /** The tasks' process has another, and knows only the hash of this one. */
  static final String PASSWORD = UUID.randomUUID().toString();

  /** What goes wrong in the last split. */
  enum Fault {
    NONE,
    /** Its first attempt fails half-way, and its second wipes out the others' shuffle files. */
    FLAKY,
    /** While the first split is still being read. */
    BAD_INPUT,
    /** Likewise. */
    BROKEN,
    /** It writes the id of its process into the mark "stalled". */
    STALLED
  }

  private record Part(
      int number, boolean last, List<String> types, List<List<Object>> rows, String fault)
      implements Serializable {}

  @Override
  public Class<PartReader> reader() {
    return PartReader.class;
  }

  @Override
  public Map<String, String> settings() {
    return Map.of("test.marks", marks.toString(), "test.hash", hash(PASSWORD));
  }

  @Override
  public Map<String, String> secrets() {
    return Map.of("test.password", PASSWORD);
  }

  private static String hash(String text) {
    return Hashing.sha256().hashString(text, UTF_8).toString();
  }

  @Override
  public List<Split> splits(long bytesEach) {
    List<String> types =
        cube.definition().flatColumns().stream().map(column -> column.type().toString()).toList();
    List<Split> splits = new ArrayList<>();
    int size = cube.rows().size();
    for (int split = 0; split < count; split++) {
      List<List<Object>> rows =
          cube.rows().subList(size * split / count, size * (split + 1) / count).stream()
              .map(row -> mapped(row, ByteBuffer.class, CarriedRows::bytesOf))
              .toList();
      Part part = new Part(split, split == count - 1, types, rows, fault.name());
      splits.add(
          new Split(
              Base64.getEncoder().encodeToString(SerializationUtils.serialize(part)),
              1,
              List.of()));
    }
    return splits;
  }

  /** A buffer cannot be serialized. */
  private static <T> List<Object> mapped(List<Object> row, Class<T> type, Function<T, Object> to) {
    return row.stream().map(it -> type.isInstance(it) ? to.apply(type.cast(it)) : it).toList();
  }

  private static byte[] bytesOf(ByteBuffer buffer) {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.duplicate().get(bytes);
    return bytes;
  }

  static final class PartReader implements SplitReader<RowBatch> {
    @Override
    public Records<RowBatch> open(String split, TaskContext task)
        throws IOException, InterruptedException {
      if (!hash(task.secret("test.password")).equals(task.setting("test.hash"))) {
        throw new IOException("The password is wrong");
      }
      Part part = SerializationUtils.deserialize(Base64.getDecoder().decode(split));
      Path marks = Path.of(task.setting("test.marks"));
      Files.createTempFile(marks, "opened-" + part.number() + "-", "");
      boolean failsHalfWay = misbehave(part, marks);
      List<DataType> types = part.types().stream().map(DataType::parse).toList();
      return new StreamRecords<>(
          Stream.iterate(0, from -> from < part.rows().size(), from -> from + 50)
              .map(
                  from -> {
                    if (failsHalfWay && from > 0) {
                      throw new IllegalStateException("The connection dropped");
                    }
                    RowBatch batch = new RowBatch(types);
                    part.rows().stream()
                        .skip(from)
                        .limit(50)
                        .forEach(row -> batch.add(mapped(row, byte[].class, ByteBuffer::wrap)));
                    return batch;
                  })
              .iterator());
    }

    private static boolean misbehave(Part part, Path marks)
        throws IOException, InterruptedException {
      Fault fault = Fault.valueOf(part.fault());
      if (!part.last()) {
        if (part.number() == 0 && (fault == Fault.BAD_INPUT || fault == Fault.BROKEN)) {
          Thread.sleep(Long.MAX_VALUE);
        }
        return false;
      }
      switch (fault) {
        case NONE -> {}
        case BAD_INPUT -> throw new InvalidInputException("Line 7 has no date. Mend it.");
        case BROKEN -> throw new IOException("The disk is on fire");
        case STALLED -> {
          Path draft =
              Files.writeString(marks.resolve("draft"), "" + ProcessHandle.current().pid());
          Files.move(draft, marks.resolve("stalled"), StandardCopyOption.ATOMIC_MOVE);
          Thread.sleep(Long.MAX_VALUE);
        }
        case FLAKY -> {
          if (marks.resolve("failed").toFile().createNewFile()) {
            return true;
          }
          if (marks.resolve("wiped").toFile().createNewFile()) {
            wipeShuffle();
          }
        }
      }
      return false;
    }

    private static void wipeShuffle() throws IOException {
      // Spark's process has a temporary folder of its own. Its other task comes and goes there.
      for (File file :
          com.google.common.io.Files.fileTraverser()
              .breadthFirst(new File(System.getProperty("java.io.tmpdir")))) {
        if (file.getName().matches("shuffle_.*\\.(index|data)")) {
          Files.deleteIfExists(file.toPath());
        }
      }
    }
  }
}
