package io.kylinmr.hive.driver;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.DefaultMetaStoreFilterHookImpl;
import org.apache.hadoop.hive.metastore.MetaStoreFilterHook;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.ql.hooks.PostExecutePrinter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiteHooksTest {
  private final Configuration conf = new Configuration(false);

  @ParameterizedTest
  @CsvSource({
    "hive.exec.post.hooks, org.apache.atlas.hive.hook.HiveHook",
    "hive.exec.post.hooks, example.security.AccessLog",
    "hive.exec.pre.hooks, org.apache.hadoop.hive.ql.hooks.ATSHook",
    "hive.exec.pre.hooks, example.OracleLineage",
    "hive.semantic.analyzer.hook, example.Lineage"
  })
  void aMissingHookThatOnlyWatchesIsLeftOut(String key, String hook) {
    conf.set(key, hook + ", " + PostExecutePrinter.class.getName());

    SiteHooks.dropMissing(conf);
    SiteHooks.checkGuards(conf);

    assertThat(conf.get(key)).isEqualTo(PostExecutePrinter.class.getName());
    assertThat(SiteHooks.dropped(conf)).containsExactly(hook);
  }

  @ParameterizedTest
  @CsvSource({
    "hive.security.authorization.manager, example.Anything",
    "hive.semantic.analyzer.hook, org.apache.sentry.binding.hive.HiveAuthzBindingHook",
    "hive.metastore.filter.hook, org.apache.sentry.binding.metastore.SentryMetaStoreFilterHook",
    "hive.metastore.filter.hook, example.OnlyOurTeam",
    "hive.semantic.analyzer.hook, example.BlockPayroll",
    "hive.exec.pre.hooks, example.ColumnMasking"
  })
  void aMissingGuardStaysAndIsRefused(String key, String hook) {
    conf.set(key, hook);

    SiteHooks.dropMissing(conf);

    assertThat(conf.get(key)).isEqualTo(hook);
    assertThatThrownBy(() -> SiteHooks.checkGuards(conf))
        .hasMessageContainingAll(key, hook, "site-jars", "config-override." + key);
  }

  @Test
  void besideAHiveServer2TheMetastoresClientNeedsNoGuardOfIts() {
    HiveConf site = new HiveConf();
    site.set("hive.metastore.filter.hook", "example.SentryFilter");
    SiteHooks.dropMissing(site);
    SiteHooks.leaveGuardsToHiveServer(site);
    assertThat(
            MetastoreConf.getClass(
                new HiveConf(site),
                MetastoreConf.ConfVars.FILTER_HOOK,
                DefaultMetaStoreFilterHookImpl.class,
                MetaStoreFilterHook.class))
        .isEqualTo(DefaultMetaStoreFilterHookImpl.class);
  }
}
