<?xml version="1.0"?>
<configuration>
  <property><name>hive.server2.thrift.bind.host</name><value>localhost</value></property>
  <property><name>hive.server2.webui.port</name><value>0</value></property>

  <!-- As at most sites, clients may set only the keys on a whitelist. These are added for us. -->
  <property><name>hive.security.authorization.enabled</name><value>true</value></property>
  <property><name>hive.security.authorization.manager</name><value>org.apache.hadoop.hive.ql.security.authorization.plugin.sqlstd.SQLStdConfOnlyAuthorizerFactory</value></property>
  <property><name>hive.security.authenticator.manager</name><value>org.apache.hadoop.hive.ql.security.SessionStateUserAuthenticator</value></property>
  <property><name>hive.security.authorization.sqlstd.confwhitelist.append</name><value>hive\.local\.time\.zone|hive\.input\.format|hive\.remove\.orderby\.in\.subquery|mapreduce\.input\.fileinputformat\.input\.dir\.recursive</value></property>

  <!-- There is no Tez, and no hadoop command for Hive to start. -->
  <property><name>hive.execution.engine</name><value>mr</value></property>
  <property><name>hive.exec.submit.local.task.via.child</name><value>false</value></property>
  <property><name>hive.mapjoin.localtask.max.memory.usage</name><value>1</value></property>
  <property><name>mapreduce.job.user.classpath.first</name><value>true</value></property>
  <property><name>yarn.app.mapreduce.am.command-opts</name><value>-Xmx200m @@HOME@/conf/jvm.options</value></property>
  <property><name>mapreduce.map.java.opts</name><value>-Xmx600m @@HOME@/conf/jvm.options</value></property>
  <property><name>mapreduce.reduce.java.opts</name><value>-Xmx600m @@HOME@/conf/jvm.options</value></property>

  <!-- These need tables that the trial's metastore lacks. -->
  <property><name>hive.notification.event.poll.interval</name><value>0</value></property>
  <property><name>hive.scheduled.queries.executor.enabled</name><value>false</value></property>
  <property><name>hive.server2.materializedviews.registry.impl</name><value>DUMMY</value></property>
  <property><name>hive.query.reexecution.stats.persist.scope</name><value>query</value></property>
  <property><name>hive.query.reexecution.strategies</name><value>recompile_without_cbo</value></property>
  <property><name>hive.query.results.cache.enabled</name><value>false</value></property>
  <property><name>hive.stats.autogather</name><value>false</value></property>
  <property><name>hive.stats.fetch.column.stats</name><value>false</value></property>
</configuration>
