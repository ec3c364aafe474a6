package io.kylinmr.server;

import io.kylinmr.metadata.settings.OverridesReader;
import io.kylinmr.rest.BackupRoutes;
import io.kylinmr.rest.BuildRoutes;
import io.kylinmr.rest.CubeRoutes;
import io.kylinmr.rest.DefinitionRoutes;
import io.kylinmr.rest.DesignRoutes;
import io.kylinmr.rest.DraftRoutes;
import io.kylinmr.rest.GroupRoutes;
import io.kylinmr.rest.JobRoutes;
import io.kylinmr.rest.KylinAccessRoutes;
import io.kylinmr.rest.LifecycleRoutes;
import io.kylinmr.rest.LiveTailRoutes;
import io.kylinmr.rest.LoginFilter;
import io.kylinmr.rest.Metrics;
import io.kylinmr.rest.ModelRoutes;
import io.kylinmr.rest.OffsetRoutes;
import io.kylinmr.rest.ProjectRoutes;
import io.kylinmr.rest.QueryLogRoutes;
import io.kylinmr.rest.QueryRoutes;
import io.kylinmr.rest.RemedyRoutes;
import io.kylinmr.rest.RestServer;
import io.kylinmr.rest.Routes;
import io.kylinmr.rest.RuleRoutes;
import io.kylinmr.rest.SaveRoutes;
import io.kylinmr.rest.ServerRoutes;
import io.kylinmr.rest.SourceRoutes;
import io.kylinmr.rest.TableDataRoutes;
import io.kylinmr.rest.TopicRoutes;
import io.kylinmr.rest.UserRoutes;
import io.kylinmr.rest.VerifyRoutes;
import io.kylinmr.service.cube.Verifications;
import io.kylinmr.service.design.Remedies;
import io.kylinmr.service.home.ServerSettings;
import io.kylinmr.service.migration.Migration;
import io.kylinmr.service.sample.StreamSample;
import io.kylinmr.service.security.AccessPolicy;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Groups;
import io.kylinmr.service.security.LdapSettings;
import io.kylinmr.service.security.Rules;
import io.kylinmr.service.table.TopicTables;
import io.kylinmr.source.kafka.KafkaTopics;
import io.kylinmr.spi.source.Topics;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;

/** Hands each group of REST routes the services that it uses. */
public final class RestWiring {
  private RestWiring() {}

  /** {@code examples} is the folder of the example's definitions. */
  public static RestServer server(
      Kylin kylin, Authenticator authenticator, Path examples, Routes more) {
    LoginFilter loginFilter = new LoginFilter(authenticator);
    Metrics metrics = new Metrics(kylin.queryService().metrics(), kylin.jobs(), kylin.streams());
    Groups groups = new Groups(authenticator.users());
    Rules rules = new Rules(authenticator.users(), kylin.catalog());
    Topics topics = new KafkaTopics(kylin.settings());
    TopicTables topicTables = new TopicTables(kylin.catalog(), topics);
    return new RestServer(
        loginFilter,
        new AccessPolicy(kylin.catalog(), kylin.jobs()),
        metrics,
        List.of(
            new UserRoutes(authenticator.users(), kylin.catalog(), kylin.queryLog(), loginFilter),
            new GroupRoutes(groups, kylin.catalog()),
            new RuleRoutes(rules, kylin.catalog()),
            new KylinAccessRoutes(authenticator.users(), groups, rules, kylin.catalog()),
            new ServerRoutes(kylin.users(), metrics),
            new QueryRoutes(kylin.queryService()),
            new QueryLogRoutes(kylin.catalog(), kylin.queryLog()),
            new RemedyRoutes(new Remedies(kylin.designs())),
            new DesignRoutes(kylin.designs()),
            new CubeRoutes(
                kylin.catalog(),
                kylin.cubes(),
                kylin.jobs(),
                kylin.sourceSql(),
                kylin.inspections(),
                kylin.merges(),
                kylin.optimizations(),
                kylin.staleness(),
                kylin.workspace()),
            new VerifyRoutes(
                kylin.catalog(),
                kylin.cubes(),
                kylin.workspace().definitions(),
                new Verifications(kylin.inspections(), Clock.systemUTC())),
            new BuildRoutes(
                kylin.catalog(),
                kylin.cubes(),
                kylin.merges(),
                kylin.optimizations(),
                kylin.staleness(),
                kylin.builds(),
                kylin.lateRows(),
                kylin.sample(),
                Kylin.SETTINGS,
                examples),
            new OffsetRoutes(kylin.builds(), kylin.merges(), kylin.admin(), kylin.inspections()),
            new LiveTailRoutes(kylin.streams()),
            new LifecycleRoutes(
                kylin.catalog(),
                kylin.cubes(),
                kylin.jobs(),
                kylin.workspace().definitions(),
                kylin.optimizations(),
                kylin.admin(),
                kylin.cleanup()),
            new JobRoutes(kylin.catalog(), kylin.cubes(), kylin.jobs(), kylin.settings()),
            new DefinitionRoutes(kylin.catalog(), migration(kylin), topicTables),
            new TopicRoutes(
                kylin.catalog(),
                topicTables,
                new StreamSample(kylin.catalog(), topics, Clock.systemUTC())),
            new ProjectRoutes(kylin.catalog(), kylin.users(), kylin.queryLog()),
            new ModelRoutes(kylin.catalog()),
            new SaveRoutes(kylin.catalog()),
            new DraftRoutes(kylin.catalog(), kylin.sourceSql()),
            new SourceRoutes(
                kylin.catalog(), kylin.sourceCatalog(), kylin.sourceSql(), kylin.tables()),
            new TableDataRoutes(
                kylin.catalog(), kylin.folder(), kylin.sourceCatalog(), kylin.tables()),
            new BackupRoutes(kylin.backups()),
            more));
  }

  private static Migration migration(Kylin kylin) {
    return new Migration(
        kylin.catalog(),
        kylin.cubes(),
        kylin.users(),
        new OverridesReader(Kylin.SETTINGS.forDefinitions()),
        Clock.system(kylin.settings().get(ServerSettings.TIME_ZONE)),
        LdapSettings.isOn(kylin.settings()));
  }
}
