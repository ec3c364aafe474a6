package io.kylinmr.source.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.settings.Settings;
import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/** What the server's files say to Kafka's clients. Any of it may be a secret, so none is shown. */
final class ClientSettings {
  private static final List<String> STORES =
      List.of("ssl.truststore.location", "ssl.keystore.location");

  /** Reading each message exactly once depends on these, so they are never the site's. */
  private static final List<String> OURS =
      List.of(
          "bootstrap.controllers",
          "client.id",
          "group.id",
          "group.instance.id",
          "group.protocol",
          "group.remote.assignor",
          "interceptor.classes",
          "transactional.id");

  private final Properties values;

  private ClientSettings(Properties values) {
    this.values = values;
    OURS.forEach(values::remove);
  }

  /** The file is read each time, so that a new password needs no restart. */
  static ClientSettings of(Settings settings) {
    Properties values = new Properties();
    String file = settings.get(KafkaSettings.CLIENT_FILE);
    try {
      if (file.endsWith(".xml")) {
        readXml(Path.of(file), values);
      } else if (!file.isEmpty()) {
        try (Reader text = Files.newBufferedReader(Path.of(file), UTF_8)) {
          values.load(text);
        }
      }
    } catch (IOException | SAXException | IllegalArgumentException e) {
      // The cause may quote a password.
      throw new InvalidInputException(
          "The settings of Kafka's clients cannot be read from %s. Check that the server may read it, and that it is %s."
              .formatted(file, file.endsWith(".xml") ? "valid XML" : "KEY=VALUE lines of UTF-8"));
    }
    values.putAll(KafkaSettings.OVERRIDES.ofServer(settings));
    return new ClientSettings(values);
  }

  /** Hadoop's format: each property has a name and a value. */
  private static void readXml(Path file, Properties into) throws IOException, SAXException {
    DocumentBuilder parser;
    try {
      DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
      factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
      parser = factory.newDocumentBuilder();
    } catch (ParserConfigurationException e) {
      throw new IllegalStateException(e);
    }
    parser.setErrorHandler(new DefaultHandler());
    NodeList properties = parser.parse(file.toFile()).getElementsByTagName("property");
    for (int i = 0; i < properties.getLength(); i++) {
      NodeList name = ((Element) properties.item(i)).getElementsByTagName("name");
      NodeList value = ((Element) properties.item(i)).getElementsByTagName("value");
      if (name.getLength() > 0 && value.getLength() > 0) {
        into.put(name.item(0).getTextContent().strip(), value.item(0).getTextContent().strip());
      }
    }
  }

  /** A secret for tasks. It has the key stores themselves, which other machines lack. */
  String pack() throws IOException {
    Properties packed = new Properties();
    packed.putAll(values);
    for (String store : STORES) {
      if (!values.getProperty(store, "").isBlank()) {
        byte[] content = Files.readAllBytes(Path.of(values.getProperty(store).strip()));
        packed.put(store, Base64.getEncoder().encodeToString(content));
      }
    }
    StringWriter text = new StringWriter();
    packed.store(text, null);
    return text.toString();
  }

  /** The stores go into files that only this user can read, and that {@code files} deletes. */
  static ClientSettings unpack(String secret, Closer files) throws IOException {
    Properties values = new Properties();
    values.load(new StringReader(secret));
    for (String store : STORES) {
      if (!values.getProperty(store, "").isBlank()) {
        Path file = Files.createTempFile("kafka-store", null);
        files.register(() -> Files.delete(file));
        Files.write(file, Base64.getDecoder().decode(values.getProperty(store)));
        values.put(store, file.toString());
      }
    }
    return new ClientSettings(values);
  }

  /** A copy for the caller to add to. */
  Map<String, Object> toMap() {
    Map<String, Object> copy = new HashMap<>();
    values.stringPropertyNames().forEach(key -> copy.put(key, values.getProperty(key)));
    return copy;
  }
}
