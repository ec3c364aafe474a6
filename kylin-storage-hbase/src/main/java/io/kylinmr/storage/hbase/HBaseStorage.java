package io.kylinmr.storage.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import com.google.common.io.BaseEncoding;
import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.block.BlockSummary;
import io.kylinmr.cube.block.CuboidShard;
import io.kylinmr.cube.definition.MeasureGroup;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.HadoopTask;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.spi.CleanupTarget;
import io.kylinmr.spi.storage.LoadableFormat;
import io.kylinmr.spi.storage.SegmentBlock;
import io.kylinmr.spi.storage.SegmentStore;
import io.kylinmr.spi.storage.SegmentTable;
import io.kylinmr.spi.storage.StoredBlocks;
import io.kylinmr.spi.task.TaskInput;
import io.kylinmr.spi.workspace.SharedFolder;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.BloomType;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;

/**
 * Creates, loads, reads and drops segments' tables. Each is tagged with its installation and
 * segment.
 */
public final class HBaseStorage implements SegmentStore, CleanupTarget {
  static final String INSTALLATION_TAG = "KYLIN_MR_INSTALLATION";
  private static final String SEGMENT_TAG = "KYLIN_MR_SEGMENT";

  private static final int NAME_LENGTH = 10;

  private final HBase hbase;
  private final String installationId;
  private final String namespace;

  public HBaseStorage(HBase hbase, String installationId, Settings settings) {
    namespace = settings.get(StorageSettings.NAMESPACE);
    this.hbase = hbase;
    this.installationId = installationId;
  }

  @Override
  public String tableName(String segmentId) {
    byte[] hash = Hashing.sha256().hashString(segmentId, UTF_8).asBytes();
    String name = "KYLIN_" + BaseEncoding.base32().encode(hash).substring(0, NAME_LENGTH);
    return TableName.valueOf(namespace, name).getNameAsString();
  }

  @Override
  public void createTable(SegmentTable table) throws IOException {
    dropTable(table.segmentId());
    try {
      createNew(table);
    } catch (TableExistsException e) {
      // HBase was still making the table of an attempt that was killed.
      dropTable(table.segmentId());
      createNew(table);
    }
  }

  private void createNew(SegmentTable table) throws IOException {
    byte[][] splits =
        IntStream.range(1, table.regions())
            .mapToObj(shard -> new CuboidShard(shard, 0).prefix())
            .toArray(byte[][]::new);
    try (Admin admin = hbase.connection().getAdmin()) {
      KylinTables.checkNoneIn(admin, namespace);
      Namespaces.create(admin, namespace);
      if (splits.length == 0) {
        admin.createTable(describe(table));
      } else {
        admin.createTable(describe(table), splits);
      }
    }
  }

  @Override
  public TaskInput<SegmentBlock> input(List<StoredBlocks> parts) throws IOException {
    return new BlockInput(hbase.connection(), parts);
  }

  @Override
  public Class<? extends LoadableFormat> format() {
    return BlockFiles.class;
  }

  @Override
  public Map<String, String> formatSettings(SegmentTable table) {
    return BlockFiles.settings(table.settings());
  }

  @Override
  public void load(SegmentTable table, List<SharedFolder> folders) throws IOException {
    Map<byte[], List<Path>> files = new TreeMap<>(Arrays::compareUnsigned);
    for (byte[] family : describe(table).getColumnFamilyNames()) {
      List<Path> paths = new ArrayList<>();
      for (SharedFolder written : folders) {
        HadoopFolder folder = HadoopFolder.of(written).child(new String(family, UTF_8));
        folder.list("").forEach(name -> paths.add(folder.child(name).path()));
      }
      if (paths.isEmpty()) {
        throw new IOException(
            "There are no HFiles in "
                + HadoopFolder.of(folders.get(0)).path()
                + ". Resume the job to make them again.");
      }
      syncIfLocal(HadoopFolder.of(folders.get(0)).fileSystem(), paths);
      files.put(family, paths);
    }
    Configuration conf = new Configuration(hbase.connection().getConfiguration());
    conf.setInt(BulkLoadHFiles.MAX_FILES_PER_REGION_PER_FAMILY, Integer.MAX_VALUE);
    conf.set(BulkLoadHFiles.CREATE_TABLE_CONF_KEY, "no");
    int loaded = BulkLoadHFiles.create(conf).bulkLoad(nameOf(table.segmentId()), files).size();
    int made = files.values().stream().mapToInt(List::size).sum();
    if (loaded < made) {
      throw new IOException(
          "HBase took only %d of %d HFiles. Resume the job to load them again."
              .formatted(loaded, made));
    }
  }

  /**
   * HDFS has replicas. On a laptop, a published segment would otherwise be only in the page cache.
   */
  private static void syncIfLocal(FileSystem fileSystem, List<Path> files) throws IOException {
    if (fileSystem instanceof LocalFileSystem local) {
      for (Path file : files) {
        try (FileChannel channel =
            FileChannel.open(local.pathToFile(file).toPath(), StandardOpenOption.WRITE)) {
          channel.force(true);
        }
      }
    }
  }

  @Override
  public long copyIn(SegmentTable table, Blocks blocks, SharedFolder scratch) throws IOException {
    scratch.delete();
    createTable(table);

    long cells = 0;
    try (LoadableFormat.Writer files =
        new BlockFiles()
            .open(
                scratch,
                table.measureGroups(),
                HadoopTask.with(HadoopFolder.of(scratch).conf(), formatSettings(table)))) {
      for (Block block = blocks.next(); block != null; block = blocks.next()) {
        files.write(block);
        cells += block.cellCount();
      }
    }
    if (cells > 0) {
      load(table, List.of(scratch));
    }
    scratch.delete();
    return cells;
  }

  @Override
  public boolean hasTable(String segmentId) throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      return admin.tableExists(nameOf(segmentId));
    }
  }

  @Override
  public void dropTable(String segmentId) throws IOException {
    TableName name = nameOf(segmentId);
    try (Admin admin = hbase.connection().getAdmin()) {
      if (!admin.tableExists(name)) {
        return;
      }
      TableDescriptor existing = admin.getDescriptor(name);
      if (!installationId.equals(existing.getValue(INSTALLATION_TAG))
          || !segmentId.equals(existing.getValue(SEGMENT_TAG))) {
        throw new ConflictException(
            "The HBase table %s belongs to another installation or segment. Cancel the job and build again."
                .formatted(name));
      }
      if (admin.isTableEnabled(name)) {
        admin.disableTable(name);
      }
      admin.deleteTable(name);
    }
  }

  @Override
  public Kind kind() {
    return Kind.HBASE_TABLE;
  }

  /** A copy under another name has the same tags, but is somebody else's. */
  @Override
  public List<Item> list() throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      List<Item> own = new ArrayList<>();
      for (TableDescriptor table : admin.listTableDescriptors()) {
        String segmentId = table.getValue(SEGMENT_TAG);
        if (installationId.equals(table.getValue(INSTALLATION_TAG))
            && segmentId != null
            && table.getTableName().equals(nameOf(segmentId))) {
          own.add(new Item(segmentId, table.getTableName().getNameAsString()));
        }
      }
      return own;
    }
  }

  @Override
  public long bytesOf(Item table) throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      long bytes = 0;
      for (ServerName server : admin.getRegionServers()) {
        for (RegionMetrics region : admin.getRegionMetrics(server, nameOf(table.owner()))) {
          bytes += (long) region.getStoreFileSize().get(Size.Unit.BYTE);
        }
      }
      return bytes;
    }
  }

  @Override
  public void delete(Item table) throws IOException {
    dropTable(table.owner());
  }

  @Override
  public Blocks read(String table, CuboidShard location, List<MeasureGroup> groups)
      throws IOException {
    return new BlockScan(
        hbase.connection().getTable(TableName.valueOf(table)), location, BlockColumn.of(groups));
  }

  @Override
  public List<BlockSummary> summaries(String table, CuboidShard location) throws IOException {
    List<BlockSummary> summaries = new ArrayList<>();
    try (Blocks blocks =
        new BlockScan(
            hbase.connection().getTable(TableName.valueOf(table)),
            location,
            List.of(BlockColumn.SUMMARY))) {
      for (Block block = blocks.next(); block != null; block = blocks.next()) {
        summaries.add(block.summary());
      }
    }
    return summaries;
  }

  @Override
  public List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups)
      throws IOException {
    List<BlockColumn> columns = BlockColumn.of(groups);
    List<Get> gets = rowKeys.stream().map(Get::new).toList();
    gets.forEach(
        get ->
            columns.forEach(
                column -> get.addColumn(column.familyBytes(), column.qualifierBytes())));
    List<Block> blocks = new ArrayList<>();
    try (Table rows = hbase.connection().getTable(TableName.valueOf(table))) {
      for (Result row : rows.get(gets)) {
        blocks.add(BlockColumn.blockOf(rowKeys.get(blocks.size()), row, columns, table));
      }
    }
    return blocks;
  }

  private TableName nameOf(String segmentId) {
    return TableName.valueOf(tableName(segmentId));
  }

  private TableDescriptor describe(SegmentTable table) {
    // A segment is written once, so compactions and splits gain nothing. Reducers' files may
    // interleave, and a Bloom filter sends a read to the one that has its row.
    return TableDescriptorBuilder.newBuilder(nameOf(table.segmentId()))
        .setValue(INSTALLATION_TAG, installationId)
        .setValue(SEGMENT_TAG, table.segmentId())
        .setCompactionEnabled(false)
        .setSplitEnabled(false)
        .setMergeEnabled(false)
        .setColumnFamilies(
            BlockColumn.of(table.measureGroups()).stream()
                .map(BlockColumn::family)
                .distinct()
                .map(
                    family ->
                        ColumnFamilyDescriptorBuilder.newBuilder(family.getBytes(UTF_8))
                            .setCompressionType(BlockFiles.compression(table.settings()))
                            .setBloomFilterType(BloomType.ROW)
                            .build())
                .toList())
        .build();
  }
}
