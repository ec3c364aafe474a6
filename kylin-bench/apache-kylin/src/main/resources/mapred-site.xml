<?xml version="1.0" encoding="UTF-8"?>
<!-- Nothing is compressed: in one process, that only costs time. -->
<configuration>
  <property><name>hadoop.tmp.dir</name><value>${java.io.tmpdir}/hadoop</value></property>
  <property><name>mapreduce.jobtracker.staging.root.dir</name><value>${java.io.tmpdir}/staging</value></property>
  <property><name>mapreduce.local.map.tasks.maximum</name><value>${bench.cores}</value></property>
  <property><name>mapreduce.local.reduce.tasks.maximum</name><value>${bench.cores}</value></property>
  <property><name>mapreduce.task.io.sort.mb</name><value>200</value></property>
  <property><name>mapreduce.task.io.sort.factor</name><value>100</value></property>
  <property><name>mapreduce.reduce.shuffle.input.buffer.percent</name><value>0.3</value></property>
  <property><name>mapreduce.client.completion.pollinterval</name><value>20</value></property>
  <property><name>mapreduce.client.progressmonitor.pollinterval</name><value>20</value></property>
</configuration>
