package io.kylinmr.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import io.kylinmr.postgres.type.PgType;
import io.kylinmr.postgres.wire.Message;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Sends any message, and gives the server's as short text, such as {@code D 7 NULL | Z I}. */
final class RawClient implements Closeable {
  final Socket socket;
  int processId;
  int secret;
  String lastError = "";

  private final DataInputStream in;

  RawClient(Socket socket) throws IOException {
    this.socket = socket;
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** A String gets its end, and an array nothing. The type 0 is left out. */
  static byte[] message(char type, Object... fields) {
    ByteArrayDataOutput body = ByteStreams.newDataOutput();
    for (Object field : fields) {
      if (field instanceof Integer number) {
        body.writeInt(number);
      } else if (field instanceof Short number) {
        body.writeShort(number);
      } else {
        body.write(field instanceof byte[] bytes ? bytes : (field + "\0").getBytes(UTF_8));
      }
    }
    byte[] bytes = body.toByteArray();
    byte[] letter = type == 0 ? new byte[0] : new byte[] {(byte) type};
    return Bytes.concat(letter, Ints.toByteArray(bytes.length + 4), bytes);
  }

  static byte[] startup(String user) {
    return message('\0', 3 << 16, "user", user, "database", "sales", "");
  }

  static byte[] parse(String name, String sql, int... types) {
    byte[][] oids = IntStream.of(types).mapToObj(Ints::toByteArray).toArray(byte[][]::new);
    return message('P', name, sql, (short) types.length, Bytes.concat(oids));
  }

  /** Everything is in text. */
  static byte[] bind(String portal, String statement, String... values) {
    List<Object> fields =
        new ArrayList<>(List.of(portal, statement, (short) 0, (short) values.length));
    for (String value : values) {
      byte[] bytes = value == null ? new byte[0] : value.getBytes(UTF_8);
      fields.addAll(List.of(value == null ? -1 : bytes.length, bytes));
    }
    fields.add((short) 0);
    return message('B', fields.toArray());
  }

  static byte[] execute(String portal, int rows) {
    return message('E', portal, rows);
  }

  void send(byte[]... messages) throws IOException {
    socket.getOutputStream().write(Bytes.concat(messages));
  }

  String query(String sql) throws IOException {
    send(message('Q', sql));
    return untilReady();
  }

  /** Sends these and a Sync. */
  String sync(byte[]... messages) throws IOException {
    send(Bytes.concat(messages), message('S'));
    return untilReady();
  }

  String logIn(String user, String password) throws Exception {
    send(startup(user));
    String method = next();
    if (method.equals("R 3")) {
      send(message('p', password));
    } else if (method.startsWith("R 10")) {
      scram(password);
    }
    return method + " | " + untilReady();
  }

  private void scram(String password) throws Exception {
    send(message('p', "SCRAM-SHA-256", 13, "n,,n=,r=nonce".getBytes(UTF_8)));
    String offer = next().substring("R 11 ".length());
    Map<String, String> parts =
        Splitter.on(',').withKeyValueSeparator(Splitter.on('=').limit(2)).split(offer);
    PBEKeySpec spec =
        new PBEKeySpec(
            password.toCharArray(),
            Base64.getDecoder().decode(parts.get("s")),
            Integer.parseInt(parts.get("i")),
            256);
    byte[] salted =
        SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(spec).getEncoded();
    byte[] key = Hashing.hmacSha256(salted).hashString("Client Key", UTF_8).asBytes();
    String reply = "c=biws,r=" + parts.get("r");
    byte[] proof =
        Hashing.hmacSha256(Hashing.sha256().hashBytes(key).asBytes())
            .hashString("n=,r=nonce," + offer + "," + reply, UTF_8)
            .asBytes();
    for (int i = 0; i < proof.length; i++) {
      proof[i] ^= key[i];
    }
    send(message('p', (reply + ",p=" + Base64.getEncoder().encodeToString(proof)).getBytes(UTF_8)));
  }

  /** Up to ReadyForQuery, or the connection's end. */
  String untilReady() throws IOException {
    StringJoiner all = new StringJoiner(" | ");
    String next;
    do {
      next = next();
      all.add(next);
    } while (!next.startsWith("Z") && !next.equals("closed"));
    return all.toString();
  }

  String next() throws IOException {
    int type;
    try {
      type = in.read();
    } catch (SocketException reset) {
      type = -1;
    }
    if (type < 0) {
      return "closed";
    }
    Message message = new Message((char) type, ByteBuffer.wrap(in.readNBytes(in.readInt() - 4)));
    StringJoiner text = new StringJoiner(" ").add(Character.toString(type));
    switch (type) {
      case 'C' -> text.add(message.string());
      case 'S' -> text.add(message.string() + "=" + message.string());
      case 'Z' -> text.add(String.valueOf(message.letter()));
      case 'R' -> text.add((message.int32() + " " + Message.textOf(message.body())).strip());
      case 'K' -> {
        processId = message.int32();
        secret = message.int32();
      }
      case 'v' -> {
        text.add(Integer.toString(message.int32()));
        for (int left = message.int32(); left > 0; left--) {
          text.add(message.string());
        }
      }
      case 'E', 'N' -> {
        for (char field = message.letter(); field != 0; field = message.letter()) {
          String value = message.string();
          lastError = field == 'M' ? value : lastError;
          if (field == 'C' || field == 'P') {
            text.add(field == 'P' ? "at " + value : value);
          }
        }
      }
      case 'T', 't', 'D' -> {
        for (int left = message.int16(); left > 0; left--) {
          text.add(item(message));
        }
      }
      default -> {}
    }
    message.checkIsAtEnd();
    return text.toString();
  }

  /** A value, or else a type's name. */
  private static String item(Message message) {
    if (message.type() == 'D') {
      ByteBuffer value = message.value();
      return value == null ? "NULL" : UTF_8.decode(value).toString();
    } else if (message.type() == 't') {
      return PgType.withOid(message.int32()).orElseThrow().typeName();
    }
    message.string();
    return PgType.withOid(message.bytes(18).getInt(6)).orElseThrow().typeName();
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
