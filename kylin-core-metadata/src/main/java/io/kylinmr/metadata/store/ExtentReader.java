package io.kylinmr.metadata.store;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import io.kylinmr.metadata.model.Extent;
import io.kylinmr.metadata.model.TimeRange;
import io.kylinmr.metadata.model.Untimed;
import java.io.IOException;

/** A stored extent is a range's object, or the name of one that has no time. */
final class ExtentReader extends JsonDeserializer<Extent> {
  @Override
  public Extent deserialize(JsonParser parser, DeserializationContext context) throws IOException {
    return parser.hasToken(JsonToken.VALUE_STRING)
        ? context.readValue(parser, Untimed.class)
        : context.readValue(parser, TimeRange.class);
  }
}
