package io.kylinmr.storage.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.storage.LoadableFormat;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.io.compress.Compression;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFileContextBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.regionserver.StoreFileWriter;

/** Writes blocks as loadable HFiles, in a folder for each family. No file spans two regions. */
public final class BlockFiles implements LoadableFormat {
  private static final String COMPRESSION = "kylinmr.hfile.compression";
  private static final String FILE_BYTES = "kylinmr.hfile.bytes";

  /** What writers need to know of a cube's settings. */
  static Map<String, String> settings(Settings settings) {
    return Map.of(
        COMPRESSION,
        compression(settings).name(),
        FILE_BYTES,
        Long.toString(Math.round(settings.get(StorageSettings.HFILE_GB) * (1L << 30))));
  }

  static Compression.Algorithm compression(Settings settings) {
    return switch (settings.get(StorageSettings.COMPRESSION)) {
      case NONE -> Compression.Algorithm.NONE;
      case GZ, GZIP -> Compression.Algorithm.GZ;
      case SNAPPY -> Compression.Algorithm.SNAPPY;
      case LZ4 -> Compression.Algorithm.LZ4;
    };
  }

  /** Files may interleave, and a Bloom filter sends a read to the one that has its row. */
  static ColumnFamilyDescriptor family(String name, Compression.Algorithm codec) {
    return ColumnFamilyDescriptorBuilder.newBuilder(name.getBytes(UTF_8))
        .setCompressionType(codec)
        .setBloomFilterType(BloomType.ROW)
        .build();
  }

  @Override
  public Writer open(SharedFolder folder, List<MeasureGroup> groups, TaskContext task) {
    return new FamilyFiles(HadoopFolder.of(folder), BlockColumn.of(groups), task);
  }

  private static final class FamilyFiles implements Writer {
    private final HadoopFolder folder;
    private final List<BlockColumn> columns;
    private final int[] order;
    private final long fileBytes;
    private final Compression.Algorithm compression;
    private final Map<String, StoreFileWriter> files = new HashMap<>();
    private int shard;
    private long bytes;

    FamilyFiles(HadoopFolder folder, List<BlockColumn> columns, TaskContext task) {
      this.folder = folder;
      this.columns = columns;
      order = BlockColumn.writingOrder(columns);
      fileBytes = Long.parseLong(task.setting(FILE_BYTES));
      compression = Compression.Algorithm.valueOf(task.setting(COMPRESSION));
    }

    @Override
    public void write(Block block) throws IOException {
      if (block.location().shard() != shard || bytes >= fileBytes) {
        close();
      }
      shard = block.location().shard();
      bytes += block.byteCount();
      for (int part : order) {
        // A block of kept rows has no measures.
        if (part < block.parts().size()) {
          BlockColumn column = columns.get(part);
          fileOf(column.family()).append(column.cell(block.rowKey(), block.parts().get(part)));
        }
      }
    }

    private StoreFileWriter fileOf(String family) throws IOException {
      StoreFileWriter file = files.get(family);
      if (file == null) {
        file =
            new StoreFileWriter.Builder(folder.conf(), CacheConfig.DISABLED, folder.fileSystem())
                .withOutputDir(folder.child(family).path())
                .withBloomType(BloomType.ROW)
                .withFileContext(new HFileContextBuilder().withCompression(compression).build())
                .build();
        files.put(family, file);
      }
      return file;
    }

    /** Ends the open files. A later block starts new ones. */
    @Override
    public void close() throws IOException {
      try (Closer closer = Closer.create()) {
        files.values().forEach(file -> closer.register(file::close));
        for (StoreFileWriter file : files.values()) {
          file.appendTrackedTimestampsToMetadata();
        }
      } finally {
        files.clear();
        bytes = 0;
      }
    }
  }
}
