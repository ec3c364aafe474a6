package io.kylinmr.storage.hbase;

import io.kylinmr.cube.block.Block;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.hadoop.NeedsTokens;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.spi.storage.SegmentBlock;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskContext;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.security.Credentials;
import org.jspecify.annotations.Nullable;

/** Gives tasks the blocks of stored segments. */
record BlockInput(Connection connection, TableName shared, List<StoredBlocks> parts)
    implements TaskInput<SegmentBlock>, NeedsTokens {
  private static final String SHARED_TABLE = "kylinmr.shared-table";
  private static final Json<StoredBlocks> PART = new Json<>("stored-blocks", 1, StoredBlocks.class);

  @Override
  public Class<BlockReader> reader() {
    return BlockReader.class;
  }

  /** Those by which the tasks connect. */
  @Override
  public Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>();
    for (Map.Entry<String, String> setting : connection.getConfiguration()) {
      if (setting.getKey().contains("hbase") || setting.getKey().startsWith("zookeeper.")) {
        settings.put(setting.getKey(), setting.getValue());
      }
    }
    settings.put(SHARED_TABLE, shared.getNameAsString());
    return settings;
  }

  @Override
  public List<Split> splits(long bytesEach) {
    return parts.stream()
        .map(part -> new Split(PART.write(part), part.bytes(), List.of()))
        .toList();
  }

  @Override
  public void addTokens(Credentials credentials, Configuration job) throws IOException {
    TaskTokens.obtain(connection)
        .ifPresent(token -> credentials.addToken(token.getService(), token));
  }

  static final class BlockReader implements SplitReader<SegmentBlock> {
    @Override
    public Records<SegmentBlock> open(String split, TaskContext task) throws IOException {
      StoredBlocks part = PART.read(split, "A split of stored blocks");
      Connection connection =
          ConnectionFactory.createConnection(HBaseConfiguration.create(HadoopTask.of(task).conf()));
      try {
        return new Scanned(
            part,
            connection,
            BlockScan.of(
                connection, new Places(TableName.valueOf(task.setting(SHARED_TABLE))), part));
      } catch (IOException | RuntimeException e) {
        connection.close();
        throw e;
      }
    }
  }

  private static final class Scanned implements SplitReader.Records<SegmentBlock> {
    private final StoredBlocks part;
    private final Connection connection;
    private final BlockScan scan;
    private long bytesRead;

    Scanned(StoredBlocks part, Connection connection, BlockScan scan) {
      this.part = part;
      this.connection = connection;
      this.scan = scan;
    }

    @Override
    public @Nullable SegmentBlock next() throws IOException {
      Block block = scan.next();
      if (block == null) {
        return null;
      }
      bytesRead += block.byteCount();
      return new SegmentBlock(part.segmentId(), block);
    }

    @Override
    public float progress() {
      return Math.min(1, (float) bytesRead / (part.bytes() + 1));
    }

    @Override
    public void close() throws IOException {
      try (connection) {
        scan.close();
      }
    }
  }
}
