package io.kylinmr.build;

import static java.util.Objects.requireNonNull;

import io.kylinmr.cube.segment.Cube;
import io.kylinmr.cube.segment.Messages;
import io.kylinmr.cube.segment.Segment;
import io.kylinmr.cube.segment.SegmentSettings;
import io.kylinmr.cube.segment.StreamSegments;
import io.kylinmr.cube.stored.BadMessage;
import io.kylinmr.cube.tail.TailCounts;
import io.kylinmr.job.StepContext;
import io.kylinmr.metadata.error.InvalidInputException;
import io.kylinmr.metadata.model.Model;
import io.kylinmr.metadata.model.OffsetRange;
import io.kylinmr.metadata.model.TopicOffsets;
import io.kylinmr.metadata.store.Json;
import io.kylinmr.metadata.table.TableName;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.source.DirectReading;
import io.kylinmr.spi.source.FactRows;
import io.kylinmr.spi.source.FlatTableCounts;
import io.kylinmr.spi.source.StreamSource;
import io.kylinmr.spi.stream.MissingMessagesException;
import io.kylinmr.spi.stream.SplitReport;
import io.kylinmr.spi.stream.StreamInput;
import io.kylinmr.spi.task.Split;
import io.kylinmr.spi.task.SplitReader;
import io.kylinmr.spi.task.TaskInput;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What a build does otherwise where its fact table is a stream. */
record StreamSteps(BuildState build) {
  private static final Json<Plan> PLAN = new Json<>("stream-reading", 1, Plan.class);
  private static final String PLAN_FILE = "stream-reading.json";
  private static final Json<Messages> MESSAGES = new Json<>("messages", 1, Messages.class);
  private static final String MESSAGES_FILE = "messages.json";

  /** {@code offsets} are those of the extent that the topic still has; null for none. */
  private record Plan(@Nullable OffsetRange offsets, long reused) {
    long length() {
      return offsets == null ? 0 : offsets.length();
    }
  }

  /** Also where only the job or only the table is of a stream, which {@link #plan} refuses. */
  boolean applies() {
    return build.request().extent() instanceof OffsetRange
        || build.source().stream(model().fact()).isPresent();
  }

  /** Finds which of the offsets can be read, and stops unless it may go on without the others. */
  DirectReading plan(Cube cube, StepContext context) throws IOException, InterruptedException {
    StreamSource stream = stream();

    Optional<TopicOffsets> read =
        new StreamSegments(cube).end().filter(end -> end.sum() < extent().end().sum());
    StreamSource.Bounds bounds = stream.bounds(model().fact(), read);
    Plan plan = new Plan(bounds.partOf(extent()).orElse(null), reused(cube, bounds));
    List<Segment> replaced = cube.coveredBy(extent());
    if (build.request().force()) {
      warnOfLoss(plan, bounds, context);
    } else if (replaced.isEmpty()) {
      TableName table = model().fact().name();
      read.ifPresent(end -> MissingMessagesException.checkNotCutBack(table, end, bounds));
      if (!tailMayHaveDropped(bounds)) {
        MissingMessagesException.check(table, extent(), bounds);
      }
    } else {
      MissingMessagesException.checkRebuild(cube.name(), extent(), replaced, bounds);
    }
    build.work().writeJson(PLAN_FILE, PLAN, plan);
    context.info("offsets", plan.length());
    return new DirectReading(
        plan.length(), plan.length() * StreamInput.BYTES_PER_OFFSET, stream.filter(model()));
  }

  /** Whether all that the topic can lack are dropped messages, which a live tail has read. */
  private boolean tailMayHaveDropped(StreamSource.Bounds bounds) {
    return build.request().tailMessages() != null
        && extent().start().isOfSameTopic(bounds.latest())
        && bounds.latest().reaches(extent().end());
  }

  /** The {@link Messages#reused} offsets. Each cut counts once, and a rebuild keeps the count. */
  private long reused(Cube cube, StreamSource.Bounds bounds) {
    StreamSegments segments = new StreamSegments(cube);
    TopicOffsets start = segments.end().filter(extent().start()::isAt).orElse(null);
    if (start == null) {
      return cube.coveredBy(extent()).stream().mapToLong(old -> old.messages().reused()).sum();
    }
    List<TopicOffsets> counted =
        segments.ready().stream()
            .filter(segment -> segment.messages().reused() > 0)
            .map(segment -> segment.offsets().end())
            .toList();
    return IntStream.range(0, start.offsets().size())
        .filter(i -> counted.stream().noneMatch(end -> end.of(i) == start.of(i)))
        .mapToLong(i -> bounds.shortOf(start, i))
        .sum();
  }

  private void warnOfLoss(Plan plan, StreamSource.Bounds bounds, StepContext context) {
    if (plan.reused() > 0) {
      context.warn(
          "The topic was cut back by %,d offsets that the cube had read. It lacks the new messages that get those offsets."
              .formatted(plan.reused()));
    }
    if (!extent().start().isOfSameTopic(bounds.latest())) {
      context.warn("The topic was made anew. This segment has no messages of the old one.");
    }
    if (plan.length() < extent().length()) {
      context.warn(
          "The topic no longer has %,d of these offsets. The segment lacks their messages."
              .formatted(extent().length() - plan.length()));
    }
  }

  FactRows factRows() throws IOException, InterruptedException {
    SplitReport.clear(build.work());
    OffsetRange offsets = build.work().readJson(PLAN_FILE, PLAN).offsets();
    FactRows rows =
        stream()
            .factRows(build.flatTable().over(offsets == null ? extent() : offsets), build.work());
    return offsets == null ? new FactRows(rows.columns(), new NoSplits(rows.input())) : rows;
  }

  private record NoSplits(TaskInput<RowBatch> like) implements TaskInput<RowBatch> {
    @Override
    public Class<? extends SplitReader<RowBatch>> reader() {
      return like.reader();
    }

    @Override
    public Map<String, String> settings() {
      return like.settings();
    }

    @Override
    public List<Split> splits(long bytesEach) {
      return List.of();
    }
  }

  /**
   * Checks and keeps what the tasks report, and returns the segment's counts. Those are the live
   * tail's if it had more messages.
   */
  FlatTableCounts accept(Cube cube, FlatTableCounts counts, StepContext context)
      throws IOException, InterruptedException {
    long factRows = counts.factRows();
    Plan plan = build.work().readJson(PLAN_FILE, PLAN);
    long planned = plan.length();
    SplitReport read = SplitReport.sumOf(build.work());
    if (read.offsets() != planned || read.rows() != factRows) {
      // Two attempts at one split can differ if the topic is compacted between them.
      throw new InvalidInputException(
          "The tasks read %d rows from %d offsets, but report %d from %d. Resume the job to read them again."
              .formatted(factRows, planned, read.rows(), read.offsets()));
    }
    Long shown = build.request().tailMessages();
    long found = read.rows() + read.bad();
    if (shown != null && found < shown) {
      TailCounts tail = new TailSteps(build).take(shown, context).orElse(null);
      if (tail != null) {
        List<BadMessage> bad = TailSteps.union(tail.lastBad(), read.kept());
        SplitReport whole =
            new SplitReport(
                extent().length(),
                tail.factRows(),
                tail.messages().times(),
                tail.messages().bad(),
                bad.stream()
                    .limit(BadMessage.MOST_KEPT)
                    .sorted(
                        Comparator.comparingInt(BadMessage::partition)
                            .thenComparingLong(BadMessage::offset))
                    .toList());
        keep(cube, whole, 0, plan, context);
        Map<String, Long> dropped = new LinkedHashMap<>(counts.droppedByJoin());
        dropped.replaceAll((alias, some) -> tail.droppedByJoin().getOrDefault(alias, 0L));
        return new FlatTableCounts(tail.rows(), counts.bytes(), tail.factRows(), 0, dropped);
      }
      if (!build.request().force()) {
        TableName table = model().fact().name();
        MissingMessagesException.check(table, extent(), stream().bounds(model().fact()));
        throw MissingMessagesException.shown(table, shown - found);
      }
      context.warn(
          "The topic had only %,d of the %,d messages that the live tail had shown, and no server could give the others."
              .formatted(found, shown));
    }
    long lost = shown == null ? extent().length() - planned : Math.max(0, shown - found);
    keep(cube, read, lost, plan, context);
    return counts;
  }

  private void keep(Cube cube, SplitReport read, long lost, Plan plan, StepContext context)
      throws IOException {
    context.info("bad_messages", read.bad());
    if (!build.request().force()) {
      if (cube.coveredBy(extent()).isEmpty()) {
        checkShare(read);
      } else {
        // Their bad messages were accepted once, and this refuses any more.
        checkNoneFewer(cube, read);
      }
    }
    if (read.bad() > 0) {
      context.warn("%s `bad-messages %s` lists them.".formatted(describeBad(read), cube.name()));
    }
    build.files().writeBadMessages(read.kept());
    Messages messages = new Messages(read.times(), read.bad(), lost, plan.reused());
    build.work().writeJson(MESSAGES_FILE, MESSAGES, messages);
  }

  private void checkShare(SplitReport read) {
    double percent = build.settings().get(SegmentSettings.MAX_BAD_PERCENT);
    if (100.0 * read.bad() > percent * (read.rows() + read.bad())) {
      throw new InvalidInputException(
          "%s That is more than %s allows. Correct the table or raise that setting, and resume the job; or cancel it and run `build` with `--force`."
              .formatted(describeBad(read), SegmentSettings.MAX_BAD_PERCENT.key()));
    }
  }

  private String describeBad(SplitReport read) {
    BadMessage first = read.kept().get(0);
    return "%,d of %,d messages of %s could not be read, such as offset %d of partition %d (%s)."
        .formatted(
            read.bad(),
            read.rows() + read.bad(),
            model().fact().name(),
            first.offset(),
            first.partition(),
            first.reason());
  }

  /** Compaction removes messages and leaves the offsets, so only their number tells. */
  private void checkNoneFewer(Cube cube, SplitReport read) {
    long rows = 0;
    long messages = 0;
    for (Segment old : cube.coveredBy(extent())) {
      rows += requireNonNull(old.contents()).factRows();
      messages += requireNonNull(old.contents()).factRows() + old.messages().bad();
    }
    if (read.rows() + read.bad() < messages) {
      throw MissingMessagesException.inRebuild(
          cube.name(),
          extent(),
          "The topic has %,d of their %,d messages left, as after compaction"
              .formatted(read.rows() + read.bad(), messages));
    } else if (read.rows() < rows) {
      throw MissingMessagesException.inRebuild(
          cube.name(),
          extent(),
          "%,d more messages than before cannot be read".formatted(rows - read.rows()));
    }
  }

  /** Null unless the build is of a stream. */
  @Nullable Messages messages() throws IOException {
    return applies() ? build.work().readJson(MESSAGES_FILE, MESSAGES) : null;
  }

  private StreamSource stream() {
    return build.source().stream(model().fact())
        .filter(any -> build.request().extent() instanceof OffsetRange)
        .orElseThrow(
            () ->
                new InvalidInputException(
                    "This job builds %s, but the source of %s has changed. Cancel the job, and build again."
                        .formatted(build.request().extent(), model().fact().name())));
  }

  private OffsetRange extent() {
    return (OffsetRange) build.request().extent();
  }

  private Model model() {
    return build.definition().model();
  }
}
