package io.kylinmr.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.kylinmr.cli.output.Format;
import io.kylinmr.cli.output.Terminal;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobFollowerTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();
  private final Map<String, JsonNode> ended = new HashMap<>();

  @Test
  void aFailureFarDownTheChainFailsTheCommandButNotTheBuild() throws Exception {
    JsonNode build = job("a", "build", "FINISHED", "b");
    job("b", "merge", "FINISHED", "c");
    job("c", "merge", "ERROR", null);

    assertThat(unwatched(Format.JSON).follow(build, true)).isEqualTo(1);
    assertThat(new ObjectMapper().readTree(out.toString())).isEqualTo(ended.get("a"));
    assertThat(err.toString())
        .startsWith("Merging range c of sales failed")
        .contains("kylin.sh resume c", "The build of range a itself is published.");
  }

  @Test
  void aBackfillWaitsForAllItsJobsAndNamesThoseThatDidNotFinish() throws Exception {
    JsonNode jobs =
        JsonNodeFactory.instance
            .arrayNode()
            .add(job("a", "build", "ERROR", null))
            .add(job("b", "build", "FINISHED", null))
            .add(job("c", "build", "STOPPED", null));

    assertThat(unwatched(Format.JSON).follow(jobs, true)).isEqualTo(1);
    assertThat(new ObjectMapper().readTree(out.toString()).findValuesAsText("job_status"))
        .containsExactly("ERROR", "FINISHED", "STOPPED");
    assertThat(err.toString())
        .contains("range c of sales is paused")
        .endsWith("2 of 3 jobs did not finish:\n  a  range a\n  c  range c\n");
  }

  @Test
  void successIsSilentUnlessSomeoneWatches() throws Exception {
    JsonNode build = job("a", "build", "FINISHED", "b");
    job("b", "merge", "FINISHED", null);
    assertThat(unwatched(Format.TABLE).follow(build, true)).isZero();
    assertThat(out.toString() + err).isEmpty();

    assertThat(follower(Format.TABLE, true).follow(build, true)).isZero();
    assertThat(out.toString()).contains("Built range a", "Merged range b");
  }

  @Test
  void withoutWaitingOrWithoutAJobNothingCanFail() throws Exception {
    assertThat(unwatched(Format.TABLE).follow(job("a", "build", "ERROR", null), false)).isZero();
    assertThat(unwatched(Format.JSON).follow(NullNode.getInstance(), true)).isZero();
    assertThat(out.toString() + err).isEqualTo("null\n");
  }

  /** A job as it was submitted. Whoever asks again finds it with this status. */
  private JsonNode job(String id, String operation, String status, String next) {
    ObjectNode job =
        JsonNodeFactory.instance
            .objectNode()
            .put("uuid", id)
            .put("operation", operation)
            .put("range", "range " + id)
            .put("related_cube", "sales");
    ended.put(id, job.deepCopy().put("job_status", status).put("next_job", next));
    return job.put("job_status", "PENDING");
  }

  private JobFollower unwatched(Format format) {
    return follower(format, false);
  }

  private JobFollower follower(Format format, boolean watched) {
    Terminal terminal = new Terminal(new PrintWriter(out), new PrintWriter(err), watched);
    return new JobFollower(ended::get, format, terminal, terminal.ifWatched());
  }
}
