package io.kylinmr.cli.client;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.MutableConfigOverride;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Converts between the server's JSON, which --format json prints whole, and the API's records. */
public final class Json {

  // A server that was started before an upgrade may send more fields than a record has, or fewer.
  static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .withConfigOverride(List.class, Json::emptyIfAbsent)
          .withConfigOverride(Map.class, Json::emptyIfAbsent)
          .build();

  private Json() {}

  public static <T> T as(JsonNode json, Class<T> type) throws IOException {
    return MAPPER.treeToValue(json, type);
  }

  public static <T> List<T> list(Iterable<JsonNode> array, Class<T> type) throws IOException {
    List<T> values = new ArrayList<>();
    for (JsonNode element : array) {
      values.add(as(element, type));
    }
    return values;
  }

  public static JsonNode tree(Object value) {
    return MAPPER.valueToTree(value);
  }

  private static void emptyIfAbsent(MutableConfigOverride type) {
    type.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
  }
}
