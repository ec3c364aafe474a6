package io.kylinmr.hive.files;

import org.apache.hadoop.hive.metastore.api.StorageDescriptor;

/** The formats whose files are opened here too, and not only by Hive. */
public enum FileFormat {
  TEXT("mapred.TextInputFormat", "hive.serde2.lazy.LazySimpleSerDe"),
  ORC("hive.ql.io.orc.OrcInputFormat", "hive.ql.io.orc.OrcSerde"),
  PARQUET(
      "hive.ql.io.parquet.MapredParquetInputFormat", "hive.ql.io.parquet.serde.ParquetHiveSerDe"),
  OTHER("", "");

  private static final String PACKAGE = "org.apache.hadoop.";

  private final String inputFormat;
  private final String serde;

  FileFormat(String inputFormat, String serde) {
    this.inputFormat = PACKAGE + inputFormat;
    this.serde = PACKAGE + serde;
  }

  static FileFormat of(StorageDescriptor storage) {
    for (FileFormat format : values()) {
      if (format.inputFormat.equals(storage.getInputFormat())
          && format.serde.equals(storage.getSerdeInfo().getSerializationLib())) {
        return format;
      }
    }
    return OTHER;
  }
}
