package io.kylinmr.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.kylinmr.postgres.type.SqlState;
import io.kylinmr.postgres.wire.Message;
import io.kylinmr.postgres.wire.Wire;
import io.kylinmr.service.security.Authenticator;
import io.kylinmr.service.security.Secrets;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Has a client prove that it knows a user's password. */
record Login(Authenticator authenticator, Wire wire) {
  private static final int OK = 0;
  private static final int CLEARTEXT = 3;
  private static final int SASL = 10;
  private static final int SASL_CONTINUE = 11;
  private static final int SASL_FINAL = 12;
  private static final String SCRAM = "SCRAM-SHA-256";

  /** The header, and the rest with its nonce. The name is the startup message's, not this one. */
  private static final Pattern FIRST =
      Pattern.compile("([ny],,)(n=[^,]*,r=([\\p{Graph}&&[^,]]+)(?:,.*)?)");

  /** All but the proof, and the proof of 32 bytes. */
  private static final Pattern FINAL = Pattern.compile("(.*),p=([A-Za-z0-9+/]{43}=)");

  Authenticator.Proof as(String user) throws IOException {
    Authenticator.Challenge challenge = authenticator.challengeFor(user);
    boolean overheard = challenge.prefersPassword() && !wire.isPrivate();
    Optional<Authenticator.Proof> proof;
    if (challenge.prefersPassword() && !overheard) {
      wire.out().begin('R').int32(CLEARTEXT).end();
      proof = authenticator.byPassword(user, reply().string(), wire.client(), null);
    } else {
      proof = byScram(user, challenge);
    }
    if (proof.isEmpty()) {
      throw SqlState.INVALID_PASSWORD.error(
          "The user name or password is wrong. A server admin can set a new password.%s",
          overheard ? " Some users, such as a directory's, can log in only over TLS." : "");
    }
    wire.out().begin('R').int32(OK).end();
    return proof.get();
  }

  /** RFC 5802, without channel binding. */
  private Optional<Authenticator.Proof> byScram(String user, Authenticator.Challenge challenge)
      throws IOException {
    wire.out().begin('R').int32(SASL).string(SCRAM).letter('\0').end();
    Message initial = reply();
    boolean known = initial.string().equals(SCRAM);
    Matcher first = FIRST.matcher(Message.textOf(initial.bytes(initial.int32())));
    if (!known || !first.matches()) {
      throw initial.damaged();
    }

    String nonce = first.group(3) + Secrets.random();
    String salt = base64(challenge.salt().getBytes(UTF_8));
    String offer = "r=" + nonce + ",s=" + salt + ",i=" + challenge.iterations();
    wire.out().begin('R').int32(SASL_CONTINUE).text(offer).end();
    Message response = reply();
    Matcher last = FINAL.matcher(Message.textOf(response.body()));
    String expected = "c=" + base64(first.group(1).getBytes(UTF_8)) + ",r=" + nonce + ",";
    if (!last.matches() || !last.group().startsWith(expected)) {
      throw response.damaged();
    }

    String exchange = first.group(2) + "," + offer + "," + last.group(1);
    Optional<Authenticator.Proof> proof =
        authenticator.byScram(
            user, exchange, Base64.getDecoder().decode(last.group(2)), wire.client());
    if (proof.isPresent()) {
      String signature = base64(proof.get().signatureOf(exchange));
      wire.out().begin('R').int32(SASL_FINAL).text("v=" + signature).end();
    }
    return proof;
  }

  private Message reply() throws IOException {
    wire.flush();
    Message message = wire.read(Startup.MAX_BYTES);
    if (message.type() != 'p') {
      throw message.damaged();
    }
    return message;
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
