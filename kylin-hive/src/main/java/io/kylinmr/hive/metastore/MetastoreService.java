package io.kylinmr.hive.metastore;

import io.kylinmr.hive.driver.HiveErrors;
import io.kylinmr.hive.metastore.Connection.Generation;
import io.kylinmr.metadata.error.ConflictException;
import java.io.IOException;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.thrift.TException;
import org.jspecify.annotations.Nullable;

/** A site's metastore service, whose generation is found when it first answers. */
public final class MetastoreService {
  private volatile @Nullable Generation known;

  /**
   * The settings under which a session can use the metastore that {@code conf} names. Refuses one
   * that is too old.
   */
  public HiveConf adapt(HiveConf conf) throws IOException {
    Generation generation = generation(conf);
    if (generation == Generation.HIVE_4) {
      return conf;
    }
    HiveConf adapted = new HiveConf(conf);
    MetastoreAdapter.install(adapted);
    // Transactions have changed too much to translate. So the compiler refuses their tables.
    adapted.setVar(
        HiveConf.ConfVars.HIVE_TXN_MANAGER, "org.apache.hadoop.hive.ql.lockmgr.DummyTxnManager");
    adapted.setBoolVar(HiveConf.ConfVars.HIVE_SUPPORT_CONCURRENCY, false);
    if (generation == Generation.HIVE_2_3) {
      // Its notice of an INSERT has other fields.
      adapted.setBoolVar(HiveConf.ConfVars.FIRE_EVENTS_FOR_DML, false);
    }
    return adapted;
  }

  private Generation generation(HiveConf conf) throws IOException {
    Generation generation = known;
    if (generation != null) {
      return generation;
    }
    try (Connection connection = new Connection(conf)) {
      generation = connection.generation();
    } catch (TException e) {
      throw HiveErrors.ofMetastore(e);
    }
    if (generation.compareTo(Generation.HIVE_2_3) < 0) {
      throw new ConflictException(
          "The metastore at %s is of Hive %s, which is too old. Use one of Hive 2.3, 3.1 or 4.0."
              .formatted(conf.getVar(HiveConf.ConfVars.METASTORE_URIS), generation.version()));
    }
    known = generation;
    return generation;
  }
}
