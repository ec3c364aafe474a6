package io.kylinmr.api;

import static com.fasterxml.jackson.annotation.JsonInclude.Include.NON_NULL;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How the command line finds, joins and leaves the server of its data folder. */
public interface ServerControl {
  /** The file run/token.json, which says how to reach the server. */
  record TokenFile(String url, String token, long pid) {}

  /** A server's process, and its addresses once it has opened the configured ports. */
  record Status(
      @Nullable Long pid,
      @Nullable String url,
      @JsonInclude(NON_NULL) @JsonProperty("postgres_url") @Nullable String postgresUrl,
      @JsonInclude(NON_NULL) @Nullable String warning) {}

  /** What a command wants of the server, which decides how its -D settings can be honoured. */
  enum Purpose {
    /** The server must have the settings. */
    REQUEST,
    /** Settings that a job can carry go with the job, and no other command's may reach it. */
    JOB,
    /** The server will stay, so it must have the settings and no others. */
    SERVE
  }

  /** A command's -D settings and environment variables. */
  record JoinBody(
      @Nullable Purpose purpose,
      @Nullable Map<String, String> settings,
      @Nullable String jvmSettings,
      @Nullable String settingsFolder,
      @Nullable String password) {}

  /** Whether the server fits a command, and which settings belong to a job and to the server. */
  record Joined(
      boolean fits,
      Map<String, String> job,
      Map<String, String> server,
      @Nullable Boolean settingsChanged) {}

  /** Opens the configured port. With {@code lasting}, the server outlives the command. */
  record ListenBody(boolean lasting, @Nullable String password) {}

  /** Has {@code passwordIgnored} if the request had a password, and otherwise {@code generated}. */
  record Listening(
      @JsonUnwrapped Status server,
      @JsonProperty("idle_keys") @Nullable String idleKeys,
      @JsonInclude(NON_NULL) @JsonProperty("password_ignored") @Nullable Boolean passwordIgnored,
      @JsonUnwrapped @Nullable Generated generated) {}

  /** The password that the server made for ADMIN, unless there was one already. */
  record Generated(@JsonProperty("new_password") @Nullable String password) {}

  /** Whether a temporary server stops, now that a command has left it. */
  record Left(boolean stopping) {}
}
