package io.kylinmr.hive.driver;

import io.kylinmr.hadoop.site.MissingCodecs;
import io.kylinmr.hadoop.site.SiteJars;
import io.kylinmr.hive.Hive;
import io.kylinmr.metadata.error.ConflictException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.slf4j.LoggerFactory;

/**
 * The hooks that a site lists for its own Hive, whose jars we may lack. Those for lineage or
 * monitoring are left out. Those that guard access are not: without them nothing runs.
 */
public final class SiteHooks {
  private static final String DROPPED = "kylinmr.hooks.missing";

  /** These run when a statement is over, and so can forbid nothing. */
  private static final List<String> AFTER =
      List.of("hive.exec.post.hooks", "hive.exec.failure.hooks");

  /** These may guard or only watch, and only their names tell which. */
  private static final List<String> BEFORE =
      List.of(
          "hive.exec.pre.hooks",
          "hive.semantic.analyzer.hook",
          "hive.exec.driver.run.hooks",
          "hive.query.lifetime.hooks",
          "hive.exec.query.redactor.hooks");

  /** These mask values or hide tables, even where authorization is switched off. */
  private static final List<String> GUARDS =
      List.of(
          "hive.security.authorization.manager",
          "hive.security.authenticator.manager",
          "hive.metastore.filter.hook",
          "metastore.filter.hook");

  private static final Pattern GUARD_NAME =
      Pattern.compile(
          "(?i:sentry|ranger|auth|secur|access|privileg|permission|polic|mask|guard|enforce|restrict"
              + "|deny|block|forbid|allow|protect|firewall|ldap|filter)"
              + "|Acl|ACL|\\bacl\\b");

  private SiteHooks() {}

  /** Leaves out the missing codecs, and the missing hooks that guard nothing. */
  public static void dropMissing(Configuration conf) {
    MissingCodecs.drop(conf);
    MissingCodecs.refuseTheirFiles(conf);
    Set<String> dropped = new LinkedHashSet<>();
    for (String key : Stream.concat(BEFORE.stream(), AFTER.stream()).toList()) {
      List<String> hooks = new ArrayList<>(conf.getTrimmedStringCollection(key));
      List<String> missing =
          hooks.stream().filter(hook -> !guards(key, hook) && SiteJars.lacks(hook)).toList();
      if (hooks.removeAll(missing)) {
        dropped.addAll(missing);
        conf.set(key, String.join(",", hooks));
      }
    }
    conf.set(DROPPED, String.join(",", dropped));
    if (!dropped(conf).isEmpty()) {
      LoggerFactory.getLogger(SiteHooks.class)
          .warn("Left out, as {} does not have them: {}", SiteJars.folder(), dropped(conf));
    }
  }

  /** The codecs and hooks that {@link #dropMissing} has left out. */
  public static List<String> dropped(Hive hive) {
    return dropped(hive.configuration());
  }

  static List<String> dropped(Configuration conf) {
    return Stream.concat(
            MissingCodecs.dropped(conf).stream(), conf.getTrimmedStringCollection(DROPPED).stream())
        .toList();
  }

  /** Refuses a missing guard at once, since reading a table's files would never load it. */
  public static void checkGuards(Configuration conf) {
    for (String key : Stream.concat(GUARDS.stream(), BEFORE.stream()).toList()) {
      for (String hook : conf.getTrimmedStringCollection(key)) {
        if (guards(key, hook) && SiteJars.lacks(hook)) {
          throw new ConflictException(
              "Hive's %s names %s, which is missing and may guard access, so nothing runs without it. %s; or set kylin.source.hive.jdbc-url, so that HiveServer2 applies it; or, if it is not meant for this server, set kylin.source.hive.config-override.%1$s."
                  .formatted(key, hook, SiteJars.howToAdd()));
        }
      }
    }
  }

  /** For a Hive that runs no statement, whose client of the metastore would still load these. */
  public static void leaveGuardsToHiveServer(Configuration conf) {
    for (String key : GUARDS) {
      if (conf.getTrimmedStringCollection(key).stream().anyMatch(SiteJars::lacks)) {
        conf.unset(key);
      }
    }
  }

  private static boolean guards(String key, String hook) {
    return GUARDS.contains(key) || (BEFORE.contains(key) && GUARD_NAME.matcher(hook).find());
  }
}
