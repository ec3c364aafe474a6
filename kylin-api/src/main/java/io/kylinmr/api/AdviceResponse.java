package io.kylinmr.api;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.math.BigInteger;
import java.util.List;

/** Proposals for a cube. {@code cubeDesc} and {@code after} are the cube with those accepted. */
public record AdviceResponse(
    List<Proposal> proposals,
    @JsonProperty("cube_desc") Object cubeDesc,
    EstimateResponse before,
    EstimateResponse after,
    @JsonProperty("logged_queries") int loggedQueries,
    List<String> notes,
    String project) {
  /** One change, with what it alone would save, and the cube_desc's fields that it sets. */
  public record Proposal(
      String id,
      String kind,
      List<String> columns,
      String reason,
      @JsonProperty("cuboids_saved") long cuboidsSaved,
      @JsonProperty("bytes_saved") BigInteger bytesSaved,
      @JsonProperty("cells_saved") BigInteger cellsSaved,
      Object patch) {}
}
