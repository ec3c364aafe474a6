package io.kylinmr.storage.hbase;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.regionserver.HRegionServer;

/**
 * Reports to the master less often the more regions it has. Its loop turns fast, so that it starts
 * and stops fast, but a report walks every region, and each large segment has at least one.
 */
public final class QuietRegionServer extends HRegionServer {
  private static final long MILLIS_PER_REGION = 50;

  private long lastReport;

  public QuietRegionServer(Configuration conf) throws IOException {
    super(conf);
  }

  @Override
  protected void tryRegionServerReport(long start, long end) throws IOException {
    if (Math.abs(end - lastReport) >= MILLIS_PER_REGION * getNumberOfOnlineRegions()) {
      lastReport = end;
      super.tryRegionServerReport(start, end);
    }
  }
}
