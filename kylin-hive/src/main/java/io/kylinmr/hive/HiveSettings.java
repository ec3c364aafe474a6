package io.kylinmr.hive;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableMap;
import io.kylinmr.hadoop.HadoopSettings;
import io.kylinmr.metadata.settings.PassThroughSettings;
import io.kylinmr.metadata.settings.PassThroughSettings.Form;
import io.kylinmr.metadata.settings.Setting;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.List;

/** The settings of the Hive source. */
public final class HiveSettings {
  /** How a build reads its rows. All but the first always make a flat table. */
  public enum Input {
    DIRECT,
    ORC,
    HCATALOG
  }

  /** Kylin's names for compiling statements in this process, and for HiveServer2. */
  public enum Client {
    CLI,
    BEELINE
  }

  /** Passed to Hive, and so to its MapReduce jobs. */
  public static final PassThroughSettings OVERRIDES =
      new PassThroughSettings(
          List.of("kylin.source.hive.config-override."),
          ImmutableMap.<String, Form>builder()
              .putAll(HadoopSettings.JOB_RESOURCES)
              .put("hive.auto.convert.join", Form.FLAG)
              .put("hive.exec.reducers.bytes.per.reducer", Form.BYTES)
              .put("hive.exec.reducers.max", Form.COUNT)
              .buildOrThrow());

  public static final Setting<String> FLAT_TABLE_DATABASE =
      new Setting<>(
          List.of(
              "kylin.source.hive.database-for-flat-table",
              "kylin.job.hive.database.for.intermediatetable"),
          "default",
          "a database name of letters, digits and _",
          name -> {
            checkArgument(name.matches("\\w+"));
            return name;
          },
          false);

  public static final Setting<Boolean> KEEP_FLAT_TABLE =
      Setting.flag("kylin.source.hive.keep-flat-table", false).perCube();

  public static final Setting<Boolean> REDISTRIBUTE =
      Setting.flag("kylin.source.hive.redistribute-flat-table", true).perCube();

  public static final Setting<Input> INPUT =
      Setting.choice("kylin.source.hive.input", Input.DIRECT).perCube();

  public static final Setting<String> TIME_ZONE =
      new Setting<>(
          List.of("kylin.source.hive.time-zone"),
          "",
          "a time zone such as Asia/Shanghai or GMT+8, or empty",
          text -> {
            try {
              return text.isEmpty() ? text : ZoneId.of(text, ZoneId.SHORT_IDS).getId();
            } catch (DateTimeException e) {
              throw new IllegalArgumentException(e);
            }
          },
          false);
  public static final Setting<Client> CLIENT =
      Setting.choice("kylin.source.hive.client", Client.CLI).alsoNamed("kylin.hive.client");

  /** This and the URL accept any text, so that no refusal quotes a password in them. */
  public static final Setting<String> BEELINE_PARAMS =
      Setting.text("kylin.source.hive.beeline-params", "").alsoNamed("kylin.hive.beeline.params");

  public static final Setting<String> JDBC_URL = Setting.text("kylin.source.hive.jdbc-url", "");
  public static final Setting<String> JDBC_USER = Setting.text("kylin.source.hive.jdbc-user", "");
  public static final Setting<String> JDBC_PASSWORD_FILE =
      Setting.file("kylin.source.hive.jdbc-password-file");

  /** Whether HiveServer2's masks and row filters do not apply to us. Only the server may say so. */
  public static final Setting<Boolean> DIRECT_WITH_HIVESERVER2 =
      Setting.flag("kylin.source.hive.direct-with-hiveserver2", false);

  public static final List<Setting<?>> ALL =
      List.of(
          FLAT_TABLE_DATABASE,
          KEEP_FLAT_TABLE,
          REDISTRIBUTE,
          INPUT,
          TIME_ZONE,
          CLIENT,
          BEELINE_PARAMS,
          JDBC_URL,
          JDBC_USER,
          JDBC_PASSWORD_FILE,
          DIRECT_WITH_HIVESERVER2);

  private HiveSettings() {}
}
