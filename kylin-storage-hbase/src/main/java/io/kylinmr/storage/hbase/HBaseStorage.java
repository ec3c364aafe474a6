package io.kylinmr.storage.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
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
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.ClusterMetrics;
import org.apache.hadoop.hbase.RegionMetrics;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.Size;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.regionserver.DisabledRegionSplitPolicy;
import org.apache.hadoop.hbase.tool.BulkLoadHFiles;
import org.slf4j.LoggerFactory;

/**
 * Creates, loads, reads and drops segments' tables. A large segment's is a table of HBase, tagged
 * with its installation and segment. A small one's is only a name for rows of the {@link
 * SharedTable}, so that regions and open files follow the bytes stored, not the segments.
 */
public final class HBaseStorage implements SegmentStore, CleanupTarget {
  static final String INSTALLATION_TAG = "KYLIN_MR_INSTALLATION";
  private static final String SEGMENT_TAG = "KYLIN_MR_SEGMENT";

  private static final int NAME_LENGTH = 10;
  private static final int MOVED_AT_ONCE = 20;

  private final HBase hbase;
  private final String installationId;
  private final String namespace;
  private final Places places;
  private final SharedTable shared;

  /** The tables that this process has found it cannot move to the shared one. */
  private final Set<String> staying = ConcurrentHashMap.newKeySet();

  public HBaseStorage(HBase hbase, String installationId, Settings settings) {
    namespace = settings.get(StorageSettings.NAMESPACE);
    this.hbase = hbase;
    this.installationId = installationId;
    places = new Places(named("KYLIN_SHARED_", installationId));
    long largest = (long) settings.get(StorageSettings.SHARED_MB) << 20;
    shared = new SharedTable(hbase, places, installationId, largest);
  }

  @Override
  public String tableName(String segmentId) {
    return nameOf(segmentId).getNameAsString();
  }

  /** One that may be shared stays an empty entry there, until its load knows its real size. */
  @Override
  public void createTable(SegmentTable table) throws IOException {
    dropTable(table.segmentId());
    try (Admin admin = hbase.connection().getAdmin()) {
      KylinTables.checkNoneIn(admin, namespace);
    }
    if (mayShare(table)) {
      share(table, none -> true);
    } else {
      createOwn(table);
    }
  }

  private boolean mayShare(SegmentTable table) {
    return table.regions() == 1 && table.rowShards().isEmpty() && shared.mayTake(0);
  }

  private void share(SegmentTable table, SegmentCells cells) throws IOException {
    String id = table.segmentId();
    shared.add(nameOf(id), id, BlockFiles.compression(table.settings()), cells);
  }

  private void createOwn(SegmentTable table) throws IOException {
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
        Stream.concat(IntStream.range(1, table.regions()).boxed(), table.rowShards().stream())
            .map(shard -> new CuboidShard(shard, 0).prefix())
            .toArray(byte[][]::new);
    try (Admin admin = hbase.connection().getAdmin()) {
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
    return new BlockInput(hbase.connection(), places.shared(), parts);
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
      files.put(family, paths);
    }
    FileSystem fileSystem = HadoopFolder.of(folders.get(0)).fileSystem();
    List<Path> all = files.values().stream().flatMap(List::stream).toList();
    if (mayShare(table)) {
      long bytes = 0;
      for (Path file : all) {
        bytes += fileSystem.getFileStatus(file).getLen();
      }
      SegmentCells cells = SegmentCells.inFiles(fileSystem, all);
      dropTable(table.segmentId());
      if (shared.mayTake(bytes) && shared.takes(cells)) {
        share(table, cells);
        return;
      }
      createOwn(table);
    }
    syncIfLocal(fileSystem, all);
    Configuration conf = new Configuration(hbase.connection().getConfiguration());
    conf.setInt(BulkLoadHFiles.MAX_FILES_PER_REGION_PER_FAMILY, Integer.MAX_VALUE);
    conf.set(BulkLoadHFiles.CREATE_TABLE_CONF_KEY, "no");
    int loaded = BulkLoadHFiles.create(conf).bulkLoad(nameOf(table.segmentId()), files).size();
    if (loaded < all.size()) {
      throw new IOException(
          "HBase took only %d of %d HFiles. Resume the job to load them again."
              .formatted(loaded, all.size()));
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
      return admin.tableExists(nameOf(segmentId)) || !copiesOf(segmentId).isEmpty();
    }
  }

  private List<Places.Copy> copiesOf(String segmentId) throws IOException {
    return shared.copies(nameOf(segmentId).getQualifierAsString());
  }

  @Override
  public void dropTable(String segmentId) throws IOException {
    // In this order, or a server that is moving the table could leave a whole copy behind.
    boolean nameIsFree = dropOwn(segmentId);
    List<Places.Copy> copies = copiesOf(segmentId);
    if (!nameIsFree && copies.isEmpty()) {
      throw anothers(nameOf(segmentId));
    }
    for (Places.Copy copy : copies) {
      if (!copy.segmentId().equals(segmentId)) {
        throw anothers(nameOf(segmentId));
      }
      shared.delete(copy);
    }
    places.forget(nameOf(segmentId));
  }

  /** False if the table is another's, which stays. */
  private boolean dropOwn(String segmentId) throws IOException {
    TableName name = nameOf(segmentId);
    try (Admin admin = hbase.connection().getAdmin()) {
      if (!admin.tableExists(name)) {
        return true;
      }
      if (!ownerOf(admin.getDescriptor(name)).equals(Optional.of(segmentId))) {
        return false;
      }
      if (admin.isTableEnabled(name)) {
        admin.disableTable(name);
      }
      admin.deleteTable(name);
      return true;
    }
  }

  private static ConflictException anothers(TableName name) {
    return new ConflictException(
        "The HBase table %s belongs to another installation or segment. Cancel the job and build again."
            .formatted(name));
  }

  /**
   * Empty unless it is ours. A copy under another name has the same tags, but is somebody else's.
   */
  private Optional<String> ownerOf(TableDescriptor table) {
    return Optional.ofNullable(table.getValue(SEGMENT_TAG))
        .filter(id -> installationId.equals(table.getValue(INSTALLATION_TAG)))
        .filter(id -> table.getTableName().equals(nameOf(id)));
  }

  @Override
  public Kind kind() {
    return Kind.HBASE_TABLE;
  }

  @Override
  public List<Item> list() throws IOException {
    Set<String> ids = new LinkedHashSet<>();
    try (Admin admin = hbase.connection().getAdmin()) {
      admin.listTableDescriptors().forEach(table -> ownerOf(table).ifPresent(ids::add));
    }
    shared.copies("").forEach(copy -> ids.add(copy.segmentId()));
    return ids.stream().map(id -> new Item(id, tableName(id))).toList();
  }

  @Override
  public long bytesOf(Item table) throws IOException {
    long bytes = copiesOf(table.owner()).stream().mapToLong(Places.Copy::bytes).sum();
    TableName name = nameOf(table.owner());
    try (Admin admin = hbase.connection().getAdmin()) {
      if (admin.tableExists(name)) {
        // Before HBase 2.2, getRegionServers finds none.
        ClusterMetrics live =
            admin.getClusterMetrics(EnumSet.of(ClusterMetrics.Option.LIVE_SERVERS));
        for (ServerName server : live.getLiveServerMetrics().keySet()) {
          for (RegionMetrics region : admin.getRegionMetrics(server, name)) {
            bytes += (long) region.getStoreFileSize().get(Size.Unit.BYTE);
          }
        }
      }
    }
    return bytes;
  }

  @Override
  public Map<String, Long> deleteUnused() throws IOException {
    shared.reclaim();
    return Map.of();
  }

  /** A table is dropped only when the shared one has a whole copy, and has that in its files. */
  @Override
  public boolean upgradeSome(Map<String, Long> finished) throws IOException {
    Map<String, Long> small = Maps.filterValues(finished, shared::mayTake);
    if (small.isEmpty()) {
      return false;
    }
    List<TableDescriptor> some;
    try (Admin admin = hbase.connection().getAdmin()) {
      some =
          admin.listTableDescriptors().stream()
              .filter(table -> small.containsKey(table.getTableName().getNameAsString()))
              .filter(table -> ownerOf(table).filter(id -> !staying.contains(id)).isPresent())
              .limit(MOVED_AT_ONCE)
              .toList();
    }
    List<String> copied = new ArrayList<>();
    for (TableDescriptor table : some) {
      String id = ownerOf(table).orElseThrow();
      if (copyToShared(table, id)) {
        copied.add(id);
      } else {
        staying.add(id);
      }
    }
    if (!copied.isEmpty()) {
      shared.flush();
    }
    for (String id : copied) {
      dropOwn(id);
      places.forget(nameOf(id));
    }
    return some.size() == MOVED_AT_ONCE;
  }

  private boolean copyToShared(TableDescriptor table, String segmentId) throws IOException {
    TableName name = table.getTableName();
    SegmentCells cells = SegmentCells.inTable(hbase.connection(), name, new Scan());
    try (Admin admin = hbase.connection().getAdmin()) {
      if (shared.hasMovedIn(name)) {
        return true;
      } else if (admin.getRegions(name).size() != 1 || !shared.takes(cells)) {
        return false;
      }
      shared.moveIn(name, segmentId, table.getColumnFamilies()[0].getCompressionType(), cells);
      return true;
    } catch (InterruptedIOException e) {
      throw e;
    } catch (IOException e) {
      LoggerFactory.getLogger(HBaseStorage.class).warn("{} stays a table of its own", name, e);
      return false;
    }
  }

  @Override
  public void delete(Item table) throws IOException {
    dropTable(table.owner());
  }

  @Override
  public Blocks read(String table, CuboidShard location, List<MeasureGroup> groups)
      throws IOException {
    return BlockScan.of(hbase.connection(), places, table, location, BlockColumn.of(groups));
  }

  @Override
  public Map<String, List<Block>> readTogether(
      Map<String, CuboidShard> shards, List<MeasureGroup> groups) throws IOException {
    return SharedScan.read(hbase.connection(), places, shards, BlockColumn.of(groups));
  }

  @Override
  public List<BlockSummary> summaries(String table, CuboidShard location) throws IOException {
    List<BlockSummary> summaries = new ArrayList<>();
    try (Blocks blocks =
        BlockScan.of(hbase.connection(), places, table, location, List.of(BlockColumn.SUMMARY))) {
      for (Block block = blocks.next(); block != null; block = blocks.next()) {
        summaries.add(block.summary());
      }
    }
    return summaries;
  }

  @Override
  public List<Block> fetch(String table, List<byte[]> rowKeys, List<MeasureGroup> groups)
      throws IOException {
    Place place = places.of(hbase.connection(), table);
    try {
      return fetch(place, rowKeys, BlockColumn.of(groups));
    } catch (IOException e) {
      return fetch(
          places.instead(hbase.connection(), table, place, e), rowKeys, BlockColumn.of(groups));
    }
  }

  private List<Block> fetch(Place place, List<byte[]> rowKeys, List<BlockColumn> columns)
      throws IOException {
    List<Get> gets = rowKeys.stream().map(key -> new Get(place.rowOf(key))).toList();
    for (BlockColumn column : Lists.transform(columns, place::stored)) {
      gets.forEach(get -> get.addColumn(column.familyBytes(), column.qualifierBytes()));
    }
    List<Block> blocks = new ArrayList<>();
    try (Table rows = hbase.connection().getTable(place.table())) {
      for (Result row : rows.get(gets)) {
        blocks.add(BlockColumn.blockOf(rowKeys.get(blocks.size()), row, columns, place));
      }
    }
    return blocks;
  }

  private TableName nameOf(String segmentId) {
    return named("KYLIN_", segmentId);
  }

  private TableName named(String prefix, String id) {
    byte[] hash = Hashing.sha256().hashString(id, UTF_8).asBytes();
    return TableName.valueOf(
        namespace, prefix + BaseEncoding.base32().encode(hash).substring(0, NAME_LENGTH));
  }

  private TableDescriptor describe(SegmentTable table) {
    // A segment is written once, so compactions and splits gain nothing. HBase 2.0 heeds only the
    // policy.
    return TableDescriptorBuilder.newBuilder(nameOf(table.segmentId()))
        .setValue(INSTALLATION_TAG, installationId)
        .setValue(SEGMENT_TAG, table.segmentId())
        .setCompactionEnabled(false)
        .setSplitEnabled(false)
        .setRegionSplitPolicyClassName(DisabledRegionSplitPolicy.class.getName())
        .setMergeEnabled(false)
        .setColumnFamilies(
            BlockColumn.of(table.measureGroups()).stream()
                .map(BlockColumn::family)
                .distinct()
                .map(family -> BlockFiles.family(family, BlockFiles.compression(table.settings())))
                .toList())
        .build();
  }
}
