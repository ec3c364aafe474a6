package io.kylinmr.metadata.model;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;

/**
 * A stored extent is a name, or a range whose bounds are times or objects of offsets. Each kind has
 * a bare {@code JsonDeserialize}, so as not to inherit this reader.
 */
final class ExtentReader extends JsonDeserializer<Extent> {
  @Override
  public Extent deserialize(JsonParser parser, DeserializationContext context) throws IOException {
    if (parser.hasToken(JsonToken.VALUE_STRING)) {
      return context.readValue(parser, Untimed.class);
    }
    JsonNode range = context.readTree(parser);
    return range.path("start").isObject()
        ? context.readTreeAsValue(range, OffsetRange.class)
        : context.readTreeAsValue(range, TimeRange.class);
  }
}
