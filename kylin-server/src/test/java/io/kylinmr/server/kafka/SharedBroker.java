package io.kylinmr.server.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.kylinmr.trial.broker.TrialBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * One broker for all tests that take it as a parameter. Besides its open port it has one with TLS,
 * which demands a certificate and a login, and where a user has only the rights that a test gives.
 *
 * @param store has the one key pair, which broker and clients both show and trust
 */
public record SharedBroker(TrialBroker broker, Path folder, Path store) implements AutoCloseable {
  static final String PASSWORD = "open-sesame";
  static final String STORE_PASSWORD = "store-sesame";

  /** Starts it for the first test that wants it. */
  public static final class Resolver implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
      return parameter.getParameter().getType() == SharedBroker.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
      return context
          .getRoot()
          .getStore(ExtensionContext.Namespace.GLOBAL)
          .computeIfAbsent(SharedBroker.class, first -> start());
    }
  }

  private static SharedBroker start() {
    try {
      Path folder = Files.createTempDirectory("broker");
      Path store = folder.resolve("keys.p12");
      List<String> command =
          new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/keytool"));
      String options = "-genkeypair -keyalg EC -dname CN=test -ext san=ip:127.0.0.1 -storepass";
      command.addAll(List.of(options.split(" ")));
      command.addAll(List.of(STORE_PASSWORD, "-keystore", store.toString()));
      assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
      TrialBroker broker =
          TrialBroker.start(folder.resolve("broker"), port -> secured(port, store));
      return new SharedBroker(broker, folder, store);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static String secured(int port, Path store) {
    return """
        listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d,SASL_SSL://127.0.0.1:%d
        listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SASL_SSL:SASL_SSL
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_ann="%s";
        listener.name.sasl_ssl.ssl.client.auth=required
        authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
        super.users=User:ANONYMOUS
        """
            .formatted(port, port + 1, port + 2, PASSWORD)
        + storeSettings(store);
  }

  static String storeSettings(Path store) {
    return """
        ssl.keystore.location=%1$s
        ssl.keystore.password=%2$s
        ssl.truststore.location=%1$s
        ssl.truststore.password=%2$s
        """
        .formatted(store, STORE_PASSWORD);
  }

  String secureAddress() {
    return "127.0.0.1:" + (broker.port() + 2);
  }

  @Override
  public void close() throws IOException {
    broker.close();
    MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
  }
}
