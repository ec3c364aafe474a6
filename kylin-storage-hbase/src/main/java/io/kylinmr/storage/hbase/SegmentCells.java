package io.kylinmr.storage.hbase;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.io.hfile.CacheConfig;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.io.hfile.HFileScanner;

/** A segment's HBase cells, as a table of its own would have them. They can be read again. */
@FunctionalInterface
interface SegmentCells {
  /** Takes a cell, and says whether to go on. */
  @FunctionalInterface
  interface Visitor {
    boolean visit(Cell cell) throws IOException;
  }

  /** Says whether the visitor took them all. */
  boolean visit(Visitor visitor) throws IOException;

  static SegmentCells inFiles(FileSystem fileSystem, List<Path> files) {
    return visitor -> {
      Configuration conf = fileSystem.getConf();
      for (Path file : files) {
        try (HFile.Reader reader =
                HFile.createReader(fileSystem, file, CacheConfig.DISABLED, true, conf);
            HFileScanner cells = reader.getScanner(conf, false, true)) {
          for (boolean more = cells.seekTo(); more; more = cells.next()) {
            if (!visitor.visit(cells.getCell())) {
              return false;
            }
          }
        }
      }
      return true;
    };
  }

  static SegmentCells inTable(Connection connection, TableName name, Scan scan) {
    return visitor -> {
      try (Table table = connection.getTable(name);
          ResultScanner rows = table.getScanner(new Scan(scan).setCacheBlocks(false))) {
        for (Result row = rows.next(); row != null; row = rows.next()) {
          for (Cell cell : row.rawCells()) {
            if (!visitor.visit(cell)) {
              return false;
            }
          }
        }
      }
      return true;
    };
  }
}
