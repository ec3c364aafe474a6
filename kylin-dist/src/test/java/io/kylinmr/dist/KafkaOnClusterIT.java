package io.kylinmr.dist;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** One build of a topic on YARN, whose tasks must log in to a broker in the cluster's network. */
@Timeout(900)
@ExtendWith(TrialCluster.Shared.class)
class KafkaOnClusterIT {
  private static final int MESSAGES = 3000;
  private static final String PASSWORD = "open-sesame";
  private static final String LOGIN =
      "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required ";
  private static final String BROKER_SETTINGS =
      """
      listeners=PLAINTEXT://127.0.0.1:9092,CONTROLLER://127.0.0.1:9093,SASL_PLAINTEXT://127.0.0.1:9094
      listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
      sasl.enabled.mechanisms=PLAIN
      listener.name.sasl_plaintext.plain.%suser_ann="%s";
      """
          .formatted(LOGIN, PASSWORD);
  private static final String CLIENT_SETTINGS =
      """
      security.protocol=SASL_PLAINTEXT
      sasl.mechanism=PLAIN
      %susername="ann" password="%s";
      """
          .formatted(LOGIN, PASSWORD);

  /** A process of its own, since the test's JVM is outside the cluster's network. */
  static final class Sender {
    private Sender() {}

    /** Each partition has another codec, so that the tasks need the jars of all. */
    public static void main(String[] arguments) throws Exception {
      try (Admin admin = Admin.create(Map.of("bootstrap.servers", "127.0.0.1:9092"))) {
        admin.createTopics(List.of(new NewTopic("clicks", 3, (short) 1))).all().get();
      }
      List<String> codecs = List.of("snappy", "lz4", "zstd");
      for (int partition = 0; partition < codecs.size(); partition++) {
        Map<String, Object> settings =
            Map.of(
                "bootstrap.servers",
                "127.0.0.1:9092",
                "compression.type",
                codecs.get(partition),
                "max.in.flight.requests.per.connection",
                1);
        try (Producer<String, String> producer =
            new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
          List<Future<?>> sent = new ArrayList<>();
          for (int n = partition; n <= MESSAGES; n += codecs.size()) {
            String json =
                "{\"ts\": %d, \"page\": {\"id\": %d}, \"n\": %d}"
                    .formatted(1_700_000_000_000L + 1000L * n, n % 7, n);
            sent.add(
                producer.send(
                    new ProducerRecord<>("clicks", partition, null, n == 0 ? "{oops" : json)));
          }
          for (Future<?> answer : sent) {
            answer.get();
          }
        }
      }
    }
  }

  @Test
  void tasksReadTheTopicWithALoginThatNoLogOrConfigurationHas(
      TrialCluster cluster, @TempDir Path folder) throws Exception {
    Path home = Files.createDirectories(folder.resolve("broker"));
    Files.writeString(home.resolve("local.properties"), BROKER_SETTINGS);
    List<String> script =
        List.of(
            "env",
            "KYLIN_BROKER=" + home,
            "KYLIN_BROKER_JARS=" + Shell.ROOT.resolve("target/broker-jars"),
            Shell.ROOT.resolve("bin/broker.sh").toString());
    Shell outside = new Shell(home, script);
    Shell inside = new Shell(home, cluster.enter());
    // Inside, Maven could not fetch anything.
    outside.run("fetch");
    try {
      inside.run(Stream.concat(script.stream(), Stream.of("start")).toArray());
      Path classPath =
          Files.writeString(
              folder.resolve("class-path"), "-cp \"" + System.getProperty("java.class.path") + '"');
      String java = System.getProperty("java.home") + "/bin/java";
      Shell.Call sender = inside.start(java, "@" + classPath, Sender.class.getName());
      assertThat(sender.process().waitFor()).as(sender.out() + sender.err()).isZero();
      build(cluster, folder);
    } finally {
      outside.run("stop");
    }
  }

  private static void build(TrialCluster cluster, Path folder) throws Exception {
    Path login = Files.writeString(folder.resolve("kafka.properties"), CLIENT_SETTINGS);
    Shell shell =
        cluster.installation(
            "kafka",
            "kylin.storage.hbase.namespace=kafka",
            "kylin.env.hdfs-working-dir=/kylin/kafka",
            "kylin.source.kafka.client-file=" + login);
    shell.run("start");
    shell.run(
        (Object[])
            "load-topic web WEB.CLICKS --brokers 127.0.0.1:9094 --topic clicks --time-field ts"
                .split(" "));
    Path model =
        Files.writeString(
            folder.resolve("model.json"),
            """
            {"name": "m", "fact_table": "WEB.CLICKS", "partition_desc": {"partition_date_column": "MINUTE_START"}}
            """);
    Path cube =
        Files.writeString(
            folder.resolve("cube.json"),
            """
            {"name": "clicks", "model_name": "m", "dimensions": ["MINUTE_START", "PAGE_ID"], "measures": ["SUM(N)"]}
            """);
    shell.run("apply", model, cube, "--project", "web");

    JsonNode job = shell.json("build", "clicks");

    JsonNode reading = TrialCluster.step(job, "Extract Fact Table Distinct Columns").path("info");
    String application = reading.path("yarn_application_id").asText();
    assertThat(reading.path("mappers").asInt()).as("%s", reading).isGreaterThanOrEqualTo(3);
    assertThat(cluster.applications().get(application).finalState()).isEqualTo("SUCCEEDED");
    String sql = "select count(*), sum(n), count(distinct page_id) from web.clicks";
    assertThat(shell.run("query", "web", sql, "--format", "csv").lines())
        .contains("%d,%d,7".formatted(MESSAGES, MESSAGES * (MESSAGES + 1) / 2));
    assertThat(shell.run("bad-messages", "clicks")).contains("{oops");
    shell.run("stop");

    // The history server may move it from the first folder to the second at any time.
    String configuration =
        "/tmp/hadoop-yarn/staging/history/{done_intermediate/*,done/*/*/*/*}/%s_conf.xml"
            .formatted(application.replace("application", "job"));
    assertThat(cluster.run("hdfs", "-cat", configuration))
        .contains("kylinmr.kafka.scan")
        .doesNotContain(PASSWORD);
    for (Path logs : List.of(cluster.home().resolve("logs"), shell.data().resolve("logs"))) {
      try (Stream<Path> all = Files.walk(logs)) {
        for (Path file : all.filter(Files::isRegularFile).toList()) {
          assertThat(Files.readString(file, ISO_8859_1).contains(PASSWORD))
              .as("%s", file)
              .isFalse();
        }
      }
    }
  }
}
