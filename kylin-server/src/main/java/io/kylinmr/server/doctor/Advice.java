package io.kylinmr.server.doctor;

/** What to do if a service does not answer, and if it denies a right. */
record Advice(String ifDown, String ifDenied) {
  static final Advice ON_FILES =
      new Advice(
          "Check the disk of KYLIN_DATA, and restore what is damaged from a backup.",
          "Run as the user who owns KYLIN_DATA, or set it to another folder.");
  static final Advice ON_SETTINGS =
      new Advice("Check conf/kylin.properties.", "Let this user read conf/kylin.properties.");
  static final Advice ON_LOGIN =
      new Advice(
          "Check the files in HADOOP_CONF_DIR, and that any KDC is reachable.",
          "Let this user read the files in HADOOP_CONF_DIR.");
  static final Advice ON_HDFS =
      new Advice(
          "Check that the NameNode of fs.defaultFS is up and out of safe mode, and has DataNodes with room.",
          "Ask for a folder that this user owns, and set kylin.env.hdfs-working-dir to it.");
  static final Advice ON_YARN =
      new Advice(
          "Check that the ResourceManager in yarn-site.xml is up.",
          "Ask YARN's administrator to let this user submit jobs.");
  static final Advice ON_JOB =
      new Advice(
          "Look in YARN for the application kylin_doctor_...: its log has the cause, or its queue has no room.",
          "Ask YARN's administrator to let this user submit jobs.");
  static final Advice ON_SITE_JARS =
      new Advice("Check the folder site-jars.", "Let this user read the folder site-jars.");
  static final Advice ON_HIVE =
      new Advice(
          "Check that the metastore of hive.metastore.uris is up.",
          "Ask for a database in which this user may create tables and read their files, and set kylin.source.hive.database-for-flat-table to it.");
  static final Advice ON_HIVE_SERVER =
      new Advice(
          "Check that HiveServer2 is up, and the transport and login in its URL.",
          "Ask its administrator to let this user in.");
  static final Advice ON_DATABASE =
      new Advice(
          "Check that the database of kylin.source.jdbc.connection-url is up.",
          "Ask its administrator to let this user in.");
  static final Advice ON_HBASE =
      new Advice(
          "Check that the ZooKeeper in hbase-site.xml, the HMaster and a RegionServer are up. If they require Kerberos, check hbase.security.authentication and the kylin.kerberos settings.",
          "Ask for a namespace in which this user has the rights RWC, and name it in kylin.storage.hbase.namespace and kylin.metadata.url.");
  static final String IF_NOT_LOGGED_IN =
      "Check the kylin.kerberos settings, and that the *-site.xml files are the cluster's own, with its services' principals.";
}
