package io.kylinmr.service.home;

import io.kylinmr.metadata.settings.Setting;

/** A server's share of the work. In any mode it submits, shows and steers jobs. */
public enum ServerMode {
  ALL,
  JOB,
  QUERY;

  public static final Setting<ServerMode> SETTING = Setting.choice("kylin.server.mode", ALL);

  public boolean runsJobs() {
    return this != QUERY;
  }

  public boolean answersQueries() {
    return this != JOB;
  }
}
