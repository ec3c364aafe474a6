package io.kylinmr.server.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.kylinmr.catalog.DefinitionFile;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.server.Kylin;
import io.kylinmr.server.kafka.SharedBroker;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(SharedBroker.Resolver.class)
class KafkaCheckIT {
  @Test
  void eachTablesTopicIsTried(SharedBroker shared, @TempDir Path data) throws Exception {
    shared.broker().createTopic("present", 2).send(0, "{}");
    try (Kylin kylin = Kylin.open(data, Settings.DEFAULTS)) {
      for (String topic : List.of("absent", "present")) {
        String table =
            "{'name': '%s', 'kafka': {'brokers': '%s', 'topic': '%1$s'}, 'columns': [{'name': 'A', 'datatype': 'int'}]}"
                .formatted(topic, shared.broker().address());
        kylin
            .catalog()
            .apply(List.of(new DefinitionFile("t", table.replace('\'', '"'))), "p", false);
      }
    }
    Checks checks = new Checks(Duration.ofMinutes(1));
    KafkaCheck kafka = new KafkaCheck(Settings.DEFAULTS);
    MetadataCheck.inFiles(data, Settings.DEFAULTS, kafka);
    kafka.addTo(checks);

    assertThat(checks.findings())
        .extracting(Finding::check, Finding::status)
        .containsExactly(
            tuple("Kafka: DEFAULT.ABSENT of p", "failed"),
            tuple("Kafka: DEFAULT.PRESENT of p", "ok"));
    assertThat(checks.findings().get(0).detail()).contains("no topic 'absent'");
  }
}
