package io.kylinmr.source.kafka;

import io.kylinmr.metadata.settings.PassThroughSettings;
import io.kylinmr.metadata.settings.Setting;
import java.util.List;
import java.util.Map;

/** The settings of Kafka's clients. They are the server's alone, since some name classes. */
public final class KafkaSettings {
  /** Kylin's name for the file, which is read if it lies beside kylin.properties. */
  public static final String KYLIN_FILE = "kylin-kafka-consumer.xml";

  public static final Setting<String> CLIENT_FILE = Setting.file("kylin.source.kafka.client-file");
  public static final PassThroughSettings OVERRIDES =
      new PassThroughSettings(List.of("kylin.source.kafka.config-override."), Map.of());
  public static final List<Setting<?>> ALL = List.of(CLIENT_FILE);

  private KafkaSettings() {}
}
