package io.kylinmr.hive.files;

import io.kylinmr.hive.Hive;
import io.kylinmr.hive.HiveTable;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.spi.source.TextResult;
import java.io.IOException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * A Hive that describes and lists each table once, for one thread and a short while. A statement
 * may change tables, so it forgets them then.
 */
public final class ListedHive implements Hive {
  private final Hive hive;
  private final Map<TableName, org.apache.hadoop.hive.ql.metadata.Table> tables = new HashMap<>();
  private final Map<TableName, TableFiles> files = new HashMap<>();

  public ListedHive(Hive hive) {
    this.hive = hive;
  }

  TableFiles filesOf(HiveTable table) throws IOException, InterruptedException {
    TableFiles known = files.get(table.name());
    if (known == null) {
      known = new TableFiles(this, table);
      files.put(table.name(), known);
    }
    return known;
  }

  @Override
  public Optional<org.apache.hadoop.hive.ql.metadata.Table> table(TableName name)
      throws IOException, InterruptedException {
    if (!tables.containsKey(name)) {
      hive.table(name).ifPresent(found -> tables.put(name, found));
    }
    return Optional.ofNullable(tables.get(name));
  }

  private Hive forgetting() {
    tables.clear();
    files.clear();
    return hive;
  }

  @Override
  public TextResult run(String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    return forgetting().run(statement, settings);
  }

  @Override
  public List<TextResult> runScript(String script, int maxRows)
      throws IOException, InterruptedException {
    return forgetting().runScript(script, maxRows);
  }

  @Override
  public Hive forStep(String owner, Settings settings, StepContext context) throws IOException {
    return forgetting().forStep(owner, settings, context);
  }

  @Override
  public void warmUp() throws IOException, InterruptedException {
    hive.warmUp();
  }

  @Override
  public TextResult select(String query, int maxRows) throws IOException, InterruptedException {
    return hive.select(query, maxRows);
  }

  @Override
  public Set<String> inputsOf(String statement, Map<String, String> settings)
      throws IOException, InterruptedException {
    return hive.inputsOf(statement, settings);
  }

  @Override
  public Map<String, Partition> partitions(Table table, List<String> names)
      throws IOException, InterruptedException {
    return hive.partitions(table, names);
  }

  @Override
  public boolean usesHiveServer() {
    return hive.usesHiveServer();
  }

  @Override
  public boolean allowsDirectReading() {
    return hive.allowsDirectReading();
  }

  @Override
  public <T> T askMetastore(MetastoreCall<T> call) throws IOException, InterruptedException {
    return hive.askMetastore(call);
  }

  @Override
  public ZoneId timeZone() throws IOException, InterruptedException {
    return hive.timeZone();
  }

  @Override
  public ZoneId jvmZone() throws IOException, InterruptedException {
    return hive.jvmZone();
  }

  @Override
  public Configuration configuration() {
    return hive.configuration();
  }
}
