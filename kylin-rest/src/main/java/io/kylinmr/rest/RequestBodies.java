package io.kylinmr.rest;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Primitives;
import io.javalin.http.BadRequestResponse;
import io.javalin.http.ContentTooLargeResponse;
import io.javalin.http.Context;
import io.kylinmr.service.query.BusyException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Collection;
import java.util.Objects;
import java.util.concurrent.Semaphore;

/** Reads requests' JSON, so that neither one body nor all at once can fill the heap. */
final class RequestBodies {
  /** What is done with a body, which counts against the heap meanwhile. */
  @FunctionalInterface
  interface Use<T> {
    void of(T body) throws IOException, InterruptedException;
  }

  static final int SMALL = 4 << 20;
  static final int LARGE = 32 << 20;

  /** A body this small is not counted, because the heap has room for one in every thread. */
  private static final int UNCOUNTED = 16 << 10;

  private static final int HEAP_PER_BYTE = 32;
  private static final int HEAP_SHARES = 4;
  private static final int MAX_DEPTH = 200;
  private static final int MAX_TOKENS = 1_000_000;

  // Kylin's clients send fields that mean nothing here.
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(LARGE)
                          .maxNestingDepth(MAX_DEPTH)
                          .maxTokenCount(MAX_TOKENS)
                          .build())
                  .build())
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private final int roomBytes =
      Ints.saturatedCast(Runtime.getRuntime().maxMemory() / HEAP_SHARES / HEAP_PER_BYTE);
  private final Semaphore room = new Semaphore(roomBytes);

  /** An empty body is an empty object. */
  <T> void read(Context request, Class<T> type, int limit, Use<T> use)
      throws IOException, InterruptedException {
    InputStream in = request.bodyInputStream();
    byte[] start = in.readNBytes(UNCOUNTED + 1);
    if (start.length <= UNCOUNTED) {
      use.of(parse(start, type));
      return;
    }
    long declared = request.req().getContentLengthLong();
    // One request takes at most half the room, so that it cannot shut out all others.
    int counted = (int) Math.min(declared < 0 ? limit : declared, roomBytes / 2);
    if (declared > limit || !room.tryAcquire(counted)) {
      // A client that is still sending would miss the answer.
      ByteStreams.exhaust(ByteStreams.limit(in, 2L * limit));
      throw declared > limit
          ? tooLarge(limit)
          : new BusyException("The server is busy with other large requests. Try again shortly.");
    }
    try {
      byte[] bytes = Bytes.concat(start, in.readNBytes(limit + 1 - start.length));
      if (bytes.length > limit) {
        throw tooLarge(limit);
      }
      use.of(parse(bytes, type));
    } finally {
      room.release(counted);
    }
  }

  private static RuntimeException tooLarge(int limit) {
    return new ContentTooLargeResponse(
        "The request is larger than %s MB, the limit for this call.".formatted(limit >> 20));
  }

  private static <T> T parse(byte[] bytes, Class<T> type) {
    try {
      JsonNode body = bytes.length == 0 ? JSON.createObjectNode() : JSON.readTree(bytes);
      if (!body.isObject()) {
        throw new BadRequestResponse("The request must be a JSON object.");
      }
      DryRun.checkOffered(type, body);
      return JSON.treeToValue(body, type);
    } catch (StreamConstraintsException e) {
      throw new BadRequestResponse(
          "The request's JSON has more than %d levels or %d tokens, or a vast name or number. Send less at a time."
              .formatted(MAX_DEPTH, MAX_TOKENS));
    } catch (JsonMappingException e) {
      String field =
          e.getPath().stream()
              .map(JsonMappingException.Reference::getFieldName)
              .filter(Objects::nonNull)
              .collect(joining("."));
      throw new BadRequestResponse(
          field.isEmpty()
              ? "The request must be one JSON object."
              : "The request's field %s has the wrong kind of value.%s"
                  .formatted(field, wanted(e)));
    } catch (IOException e) {
      String reason =
          e instanceof JsonProcessingException json ? json.getOriginalMessage() : e.getMessage();
      throw new BadRequestResponse("The request is not valid JSON: " + reason);
    }
  }

  private static String wanted(JsonMappingException failure) {
    if (!(failure instanceof MismatchedInputException mismatch)
        || mismatch.getTargetType() == null) {
      return "";
    }
    Class<?> type = Primitives.wrap(mismatch.getTargetType());
    if (type == Long.class || type == Integer.class) {
      return " Send a whole number; for a time, its epoch milliseconds.";
    } else if (type == Boolean.class) {
      return " Send true or false.";
    } else if (type == String.class) {
      return " Send text, in double quotes.";
    }
    return Collection.class.isAssignableFrom(type) ? " Send a list, in [ ]." : "";
  }
}
