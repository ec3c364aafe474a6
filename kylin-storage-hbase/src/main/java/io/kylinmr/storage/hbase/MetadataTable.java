package io.kylinmr.storage.hbase;

import com.google.common.base.Strings;
import com.google.common.primitives.Ints;
import io.kylinmr.metadata.error.ConflictException;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Setting;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.store.MetadataStore;
import java.io.IOException;
import java.net.URL;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hbase.TableExistsException;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.CheckAndMutate;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Durability;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.slf4j.LoggerFactory;

/** The table that {@code kylin.metadata.url} names. Only one that carries our tag is ever used. */
public final class MetadataTable {
  /**
   * Any text will do until it is used, as the embedded runtime takes Kylin's value and ignores it.
   */
  public static final Setting<String> URL =
      Setting.text("kylin.metadata.url", "kylin_mr_metadata@hbase");

  /** Its value is the version of the rows' format. */
  static final String TAG = "KYLIN_MR_METADATA";

  private static final int FORMAT = 1;
  private static final Pattern HBASE_URL = Pattern.compile("((?:\\w+:)?\\w[\\w.-]*)@hbase");

  private final String url;
  private final TableName name;
  private final String segmentNamespace;

  public MetadataTable(Settings settings) {
    Matcher url = HBASE_URL.matcher(settings.get(URL));
    if (!url.matches() || url.group(1).startsWith("hbase:")) {
      // Not quoted, since a JDBC address has a password in it.
      throw new InvalidInputException(
          "On a cluster, the setting %s must be NAME@hbase or NAMESPACE:NAME@hbase, such as %s, or else file."
              .formatted(URL.key(), URL.defaultValue()));
    }
    this.url = url.group();
    this.name = TableName.valueOf(url.group(1));
    this.segmentNamespace = settings.get(StorageSettings.NAMESPACE);
  }

  public String url() {
    return url;
  }

  /** Creates the table if it is missing. Several servers may do so at once. */
  public MetadataStore open(HBase hbase) throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      if (!admin.tableExists(name)) {
        KylinTables.checkNoneIn(admin, segmentNamespace);
        create(admin);
      }
      check(admin.getDescriptor(name));
    }
    return new HBaseMetadataStore(hbase, name);
  }

  /**
   * Tries the rights that {@link #open} and the store need. A missing table stays so, and one
   * called {@code probe} is created and dropped instead.
   */
  public Optional<MetadataStore> tryOut(HBase hbase, String probe) throws IOException {
    try (Admin admin = hbase.connection().getAdmin()) {
      if (!admin.tableExists(name)) {
        if (!name.getNamespaceAsString().equals(segmentNamespace)) {
          HBaseCheck.tryTable(
              hbase.connection(), TableName.valueOf(name.getNamespaceAsString(), probe));
        }
        return Optional.empty();
      }
    }
    MetadataStore store = open(hbase);
    // A swap whose condition fails needs the right to write, and changes nothing.
    byte[] row = Bytes.toBytes(probe);
    try (Table table = hbase.connection().getTable(name)) {
      table.checkAndMutate(
          CheckAndMutate.newBuilder(row)
              .ifEquals(DocumentRow.family(), row, row)
              .build(new Put(row).addColumn(DocumentRow.family(), row, row)));
    }
    return Optional.of(store);
  }

  private void create(Admin admin) throws IOException {
    Namespaces.create(admin, name.getNamespaceAsString());
    try {
      admin.createTable(
          TableDescriptorBuilder.newBuilder(name)
              .setValue(TAG, Integer.toString(FORMAT))
              .setDurability(Durability.FSYNC_WAL)
              .setColumnFamily(
                  ColumnFamilyDescriptorBuilder.newBuilder(DocumentRow.family())
                      .setInMemory(true)
                      .build())
              .build());
    } catch (TableExistsException e) {
      LoggerFactory.getLogger(MetadataTable.class).info("Another server has created {}", name);
    }
  }

  private void check(TableDescriptor table) throws IOException {
    Integer format = Ints.tryParse(Strings.nullToEmpty(table.getValue(TAG)));
    if (format == null) {
      throw new ConflictException(
          "The HBase table %s was not made by Kylin MR, so nothing is written to it. Set %s to a new name, such as %s. %s"
              .formatted(name, URL.key(), URL.defaultValue(), KylinTables.HOW_TO_MOVE));
    }
    Json.checkVersion("The HBase table " + name, format, FORMAT);
  }
}
