package io.kylinmr.build.testing;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.stored.Folder;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.storage.LoadableFormat;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.lang.reflect.Constructor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Does with a plug-in's classes what an engine's tasks do. */
public final class Tasks {
  private Tasks() {}

  public static <T> void read(
      TaskInput<T> input,
      long bytesEach,
      Function<Map<String, String>, TaskContext> task,
      Consumer<T> records)
      throws IOException, InterruptedException {
    Map<String, String> given = new HashMap<>(input.settings());
    given.putAll(input.secrets());
    for (Split split : input.splits(bytesEach)) {
      try (SplitReader.Records<T> open =
          instantiate(input.reader()).open(split.descriptor(), task.apply(given))) {
        for (T record = open.next(); record != null; record = open.next()) {
          records.accept(record);
        }
      }
    }
  }

  public static List<List<Object>> rows(
      TaskInput<RowBatch> input, long bytesEach, Function<Map<String, String>, TaskContext> task)
      throws IOException, InterruptedException {
    List<List<Object>> rows = new ArrayList<>();
    read(
        input,
        bytesEach,
        task,
        batch -> {
          for (int row = 0; row < batch.size(); row++) {
            int at = row;
            rows.add(
                IntStream.range(0, batch.columnCount())
                    .mapToObj(column -> batch.column(column).get(at))
                    .toList());
          }
        });
    return rows;
  }

  /** Writes blocks as files that the store can load into the table. */
  public static void write(
      SegmentStore store,
      SegmentTable table,
      List<Block> blocks,
      SharedFolder folder,
      Function<Map<String, String>, TaskContext> task)
      throws IOException {
    try (LoadableFormat.Writer files =
        instantiate(store.format())
            .open(folder, table.measureGroups(), task.apply(store.formatSettings(table)))) {
      for (Block block : blocks) {
        files.write(block);
      }
    }
  }

  /** For plug-ins that need nothing but their settings. */
  public static TaskContext plain(Map<String, String> settings) {
    return new TaskContext() {
      @Override
      public String setting(String key) {
        return settings.get(key);
      }

      @Override
      public String secret(String key) {
        return settings.get(key);
      }

      @Override
      public Folder folderAt(String location) {
        return new LocalFolder(Path.of(location));
      }
    };
  }

  private static <T> T instantiate(Class<T> type) {
    try {
      Constructor<T> constructor = type.getDeclaredConstructor();
      constructor.setAccessible(true);
      return constructor.newInstance();
    } catch (ReflectiveOperationException e) {
      throw new AssertionError("A task cannot make a " + type, e);
    }
  }
}
