package io.kylinmr.cli.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.kylinmr.api.OperationResponse;
import io.kylinmr.api.SegmentRange;
import io.kylinmr.api.SegmentResponse;
import io.kylinmr.api.SegmentsResponse;
import io.kylinmr.api.ServerControl;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** The records with nested parts read and write the flat JSON that the manual shows. */
class JsonTest {
  private static final String RANGE =
      "'name':'a','date_range_start':1,'date_range_end':2,'range':'[a, b)'";
  private static final String SEGMENT =
      RANGE
          + ",'uuid':'u','status':'READY','is_merged':false,'create_time_utc':3,'last_build_job_id':'j','last_build_time':4,'size_kb':5,'input_records':6,'input_records_size':7";
  private static final String STORED =
      "'storage_location_identifier':'t','size_bytes':8,'cells':9,'algorithm':'layer','fact_rows':10,'gaps':[{%s}],'dropped_by_join':{'L':11}"
          .formatted(RANGE);

  @Test
  void aSegmentKeepsItsFieldsInOrder() throws IOException {
    assertRoundTrip(
        "{%s,%s,'stale':['x'],'expired':false,'job_status':null,'definition':null}"
            .formatted(SEGMENT, STORED),
        SegmentsResponse.Checked.class);
  }

  @Test
  void aSegmentThatIsBeingBuiltLacksTheStoredFields() throws IOException {
    SegmentResponse segment =
        new SegmentResponse(
            new SegmentRange("a", 1, 2, "[a, b)"), "u", "READY", false, 3, "j", 4, 5, 6, 7, null);
    assertThat(Json.tree(segment).toString()).isEqualTo(("{" + SEGMENT + "}").replace('\'', '"'));
  }

  @Test
  void anOperationKeepsItsFieldsInOrder() throws IOException {
    assertRoundTrip(
        "{'id':1,'operation':'build','user':'u','time':2,'added':[{%s,'uuid':'u','stored':true}],'retired':[],'undoes':[3],'undone_by':null}"
            .formatted(RANGE),
        OperationResponse.class);
  }

  @Test
  void theAnswerToListenKeepsItsFieldsInOrder() throws IOException {
    assertRoundTrip(
        "{'pid':1,'url':'u','idle_keys':null,'new_password':'p'}", ServerControl.Listening.class);
  }

  private static void assertRoundTrip(String text, Class<?> type) throws IOException {
    String json = text.replace('\'', '"');
    assertThat(Json.tree(Json.as(Json.MAPPER.readTree(json), type)).toString()).isEqualTo(json);
  }
}
