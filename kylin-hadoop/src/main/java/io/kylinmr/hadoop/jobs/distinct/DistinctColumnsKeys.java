package io.kylinmr.hadoop.jobs.distinct;

import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.mapreduce.Partitioner;

/**
 * The job's keys: a subject in the high half, and an item in the low. A key column's subject is its
 * number, and its items are the parts of its values. A subject's items go to consecutive reducers.
 */
public final class DistinctColumnsKeys extends Partitioner<LongWritable, BytesWritable> {
  /** Its items are mappers. */
  static final int SAMPLE = -3;

  /** The flat columns that have NULLs. It has one item. */
  static final int NULLS = -2;

  /** Its items are cuboids' places. */
  static final int COUNTERS = -1;

  static LongWritable of(int subject, int item) {
    return new LongWritable((long) subject << Integer.SIZE | item);
  }

  static int subjectOf(LongWritable key) {
    return (int) (key.get() >> Integer.SIZE);
  }

  static int itemOf(LongWritable key) {
    return (int) key.get();
  }

  static int reducerOf(LongWritable key, int reducers) {
    return Math.floorMod(subjectOf(key) + itemOf(key), reducers);
  }

  @Override
  public int getPartition(LongWritable key, BytesWritable value, int reducers) {
    return reducerOf(key, reducers);
  }
}
