package io.kylinmr.postgres.wire;

import com.google.common.primitives.Ints;
import io.kylinmr.postgres.type.SqlState;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLSocket;

/** A client's socket. One thread uses it, but any may close it or ask whether it is stuck. */
public final class Wire implements Closeable {
  private static final int SEND_BYTES = 1 << 15;
  private static final int LOOK_AHEAD_BYTES = 1 << 16;

  private final Socket plain;
  private final int idleMillis;
  private final MessageBuffer out = new MessageBuffer();
  private Socket socket;
  private DataInputStream in;
  private volatile long sendingSince;
  private volatile boolean sending;

  /** A read fails after {@code idle} without a byte. Zero is never. */
  public Wire(Socket socket, Duration idle) throws IOException {
    plain = socket;
    this.socket = socket;
    idleMillis = Ints.saturatedCast(idle.toMillis());
    socket.setTcpNoDelay(true);
    socket.setKeepAlive(true);
    socket.setSoTimeout(idleMillis);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  public InetAddress client() {
    return plain.getInetAddress();
  }

  public boolean isEncrypted() {
    return socket instanceof SSLSocket;
  }

  /** Whether nobody on the network can read what passes. */
  public boolean isPrivate() {
    return isEncrypted() || client().isLoopbackAddress();
  }

  public void encrypt(SSLContext tls) throws IOException {
    if (in.available() > 0) {
      throw SqlState.PROTOCOL_VIOLATION.error("The client sent more after it had asked for TLS.");
    }
    out.letter('S');
    flush();
    socket = tls.getSocketFactory().createSocket(plain, null, true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** A connection's first message, which has no letter. */
  public Message readFirst(int maxBytes) throws IOException {
    return readBody('\0', maxBytes);
  }

  public Message read(int maxBytes) throws IOException {
    return readBody((char) in.readUnsignedByte(), maxBytes);
  }

  private Message readBody(char type, int maxBytes) throws IOException {
    long length = Integer.toUnsignedLong(in.readInt()) - Integer.BYTES;
    if (length < 0 || length > maxBytes) {
      throw SqlState.PROTOCOL_VIOLATION.error(
          "The client sent a message of %d bytes, but the limit is %d.", length, maxBytes);
    }
    // This takes memory only as the bytes come.
    byte[] body = in.readNBytes((int) length);
    if (body.length < length) {
      throw new EOFException();
    }
    return new Message(type, ByteBuffer.wrap(body));
  }

  /** Looks past the messages that wait, which stay to be read. It takes a millisecond. */
  public boolean hasEnded() throws IOException {
    in.mark(LOOK_AHEAD_BYTES);
    socket.setSoTimeout(1);
    try {
      return in.readNBytes(LOOK_AHEAD_BYTES - 1).length < LOOK_AHEAD_BYTES - 1;
    } catch (SocketTimeoutException open) {
      return false;
    } finally {
      in.reset();
      socket.setSoTimeout(idleMillis);
    }
  }

  public MessageBuffer out() {
    return out;
  }

  public void flushIfFull() throws IOException {
    if (out.size() >= SEND_BYTES) {
      flush();
    }
  }

  public void flush() throws IOException {
    sendingSince = System.nanoTime();
    sending = true;
    try {
      socket.getOutputStream().write(out.take());
    } finally {
      sending = false;
    }
  }

  /** Whether the client has taken nothing for the idle time. A write has no timeout of its own. */
  public boolean isStuck() {
    return sending
        && idleMillis > 0
        && System.nanoTime() - sendingSince > TimeUnit.MILLISECONDS.toNanos(idleMillis);
  }

  /** Never waits, as the end of TLS could. */
  @Override
  public void close() {
    try {
      plain.close();
    } catch (IOException e) {
      // It is of no more use either way.
    }
  }
}
