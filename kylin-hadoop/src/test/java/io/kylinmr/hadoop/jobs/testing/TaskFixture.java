package io.kylinmr.hadoop.jobs.testing;

import static org.mockito.Mockito.mock;

import io.kylinmr.cube.block.Block;
import io.kylinmr.cube.testing.KernelBuild;
import io.kylinmr.cube.testing.TestCube;
import io.kylinmr.hadoop.HadoopFolder;
import io.kylinmr.hadoop.embedded.EmbeddedHadoop;
import io.kylinmr.hadoop.jobs.task.JobRunner;
import io.kylinmr.hadoop.jobs.task.Launcher;
import io.kylinmr.hadoop.jobs.task.TaskEnvironment;
import io.kylinmr.metadata.settings.Settings;
import io.kylinmr.metadata.type.RowBatch;
import io.kylinmr.spi.workspace.Workspace;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.serializer.Deserializer;
import org.apache.hadoop.io.serializer.Serialization;
import org.apache.hadoop.io.serializer.Serializer;
import org.apache.hadoop.io.serializer.WritableSerialization;

/** A segment's files on disk, and the configuration that lets a task under mrunit find them. */
public final class TaskFixture {
  private static final List<Object> HELD = new ArrayList<>();

  private final Workspace workspace;
  private final KernelBuild build;

  public TaskFixture(Path folder, TestCube cube) throws IOException {
    workspace = EmbeddedHadoop.workspace(folder);
    build = new KernelBuild(cube, 1, Settings.DEFAULTS, workspace.segmentFolder("s"));
  }

  public KernelBuild build() {
    return build;
  }

  public JobRunner runner() {
    return new JobRunner(mock(Launcher.class), segment(), work(), Settings.DEFAULTS);
  }

  public HadoopFolder work() {
    return HadoopFolder.of(workspace.workFolder("s"));
  }

  private HadoopFolder segment() {
    return HadoopFolder.of(workspace.segmentFolder("s"));
  }

  public void configure(Configuration conf, Map<String, String> settings) {
    conf.setStrings(
        "io.serializations", WritableSerialization.class.getName(), ByReference.class.getName());
    new TaskEnvironment(conf).prepare(segment(), work(), Settings.of(settings));
  }

  /**
   * mrunit copies every record through Hadoop's serialization, which batches and blocks never meet
   * in a job.
   */
  public static final class ByReference
      implements Serialization<Object>, Serializer<Object>, Deserializer<Object> {
    private DataOutputStream out;
    private DataInputStream in;

    @Override
    public boolean accept(Class<?> type) {
      return type == RowBatch.class || type == Block.class;
    }

    @Override
    public Serializer<Object> getSerializer(Class<Object> type) {
      return this;
    }

    @Override
    public Deserializer<Object> getDeserializer(Class<Object> type) {
      return this;
    }

    @Override
    public void open(OutputStream stream) {
      out = new DataOutputStream(stream);
    }

    @Override
    public void open(InputStream stream) {
      in = new DataInputStream(stream);
    }

    @Override
    public void serialize(Object value) throws IOException {
      out.writeInt(HELD.size());
      HELD.add(value);
    }

    @Override
    public Object deserialize(Object reused) throws IOException {
      return HELD.get(in.readInt());
    }

    @Override
    public void close() {}
  }
}
