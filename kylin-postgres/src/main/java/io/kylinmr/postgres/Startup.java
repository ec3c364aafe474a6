package io.kylinmr.postgres;

import io.kylinmr.postgres.sql.SessionSettings;
import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.wire.Message;
import io.kylinmr.postgres.wire.Wire;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/** What a client asks for in its first messages. */
sealed interface Startup {
  /** That another connection's statement be stopped. */
  record Cancel(int processId, int secret) implements Startup {}

  /** A session. {@code parameters} has the user, the database and any settings. */
  record Connect(Map<String, String> parameters) implements Startup {
    String user() {
      return parameters.getOrDefault("user", "");
    }

    String database() {
      String given = parameters.getOrDefault("database", "");
      return given.isEmpty() ? user() : given;
    }

    /** Also those of libpq's {@code options}, which are written as {@code -c name=value}. */
    SessionSettings settings(String user) {
      SessionSettings settings = SessionSettings.of(user);
      Matcher option =
          Pattern.compile("(?:-c *|--)([\\w.-]+)=((?:\\\\.|\\S)*+)")
              .matcher(parameters.getOrDefault("options", ""));
      while (option.find()) {
        String value = option.group(2).replaceAll("\\\\(.)", "$1");
        settings = settings.with(option.group(1).replace('-', '_'), value);
      }
      for (Map.Entry<String, String> entry : parameters.entrySet()) {
        if (!Set.of("user", "database", "options").contains(entry.getKey())) {
          settings = settings.with(entry.getKey(), entry.getValue());
        }
      }
      return settings;
    }
  }

  /** Of each message until the login has succeeded. */
  int MAX_BYTES = 10_000;

  int VERSION_3 = 3 << 16;
  int CANCEL = 80_877_102;
  int TLS = 80_877_103;
  int GSS = 80_877_104;

  /** Turns to TLS if the client asks for it and there is a key. */
  static Startup read(Wire wire, @Nullable SSLContext tls) throws IOException {
    Set<Integer> asked = new HashSet<>();
    while (true) {
      Message message = wire.readFirst(MAX_BYTES);
      int code = message.int32();
      if (code == CANCEL) {
        return new Cancel(message.int32(), message.int32());
      } else if (code >> 16 == VERSION_3 >> 16) {
        return connect(wire, message, code);
      } else if ((code != TLS && code != GSS) || !asked.add(code)) {
        throw SqlState.FEATURE_NOT_SUPPORTED.error("This server speaks version 3 of the protocol.");
      } else if (code == TLS && tls != null) {
        wire.encrypt(tls);
      } else {
        wire.out().letter('N');
        wire.flush();
      }
    }
  }

  private static Connect connect(Wire wire, Message message, int version) {
    Map<String, String> parameters = new HashMap<>();
    for (String name = message.string(); !name.isEmpty(); name = message.string()) {
      parameters.put(name, message.string());
    }
    List<String> extensions =
        parameters.keySet().stream().filter(name -> name.startsWith("_pq_.")).toList();
    if (version != VERSION_3 || !extensions.isEmpty()) {
      wire.out().begin('v').int32(VERSION_3).int32(extensions.size());
      extensions.forEach(wire.out()::string);
      wire.out().end();
      extensions.forEach(parameters::remove);
    }
    return new Connect(parameters);
  }
}
