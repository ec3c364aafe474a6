#!/usr/bin/env bash
# The server's JVM, as kylin.sh starts it: server.sh JAVA DATA_FOLDER [KEY=VALUE]...
set -eu
root=$(dirname "$0")/..
java=$1 data=$2
shift 2
read -r -a jvm_settings <<<"${KYLIN_JVM_SETTINGS:-}"
collector=-XX:+UseParallelGC
case ${KYLIN_JVM_SETTINGS:-} in *-XX:+Use*GC*) collector='' ;; esac
jar=$root/kylin-dist/target/kylin-dist.jar

# Hive reads a cluster's settings from these unasked, even when the runtime is embedded.
export KYLIN_HIVE_CONF_DIR=${HIVE_CONF_DIR:-}
unset HIVE_CONF_DIR HIVE_HOME METASTORE_CONF_DIR METASTORE_HOME

# Loading classes takes almost half of a short run, and Java maps an archive of them much faster.
# Until there is one for this Java and these jars, a run lists what it loads.
archive=$root/kylin-dist/target/classes-$(printf %s "$java $jar" | cksum | cut -d' ' -f1).jsa
listed=$archive.$$.txt
classes=-Xshare:auto
if [ "$archive" -nt "$jar" ] && [ "$archive" -nt "$java" ]; then
  classes=-XX:SharedArchiveFile=$archive
elif [ -w "$root/kylin-dist/target" ]; then
  classes=-XX:DumpLoadedClassList=$listed
fi

# Once for each compile, from the first run that has built a cube and so has loaded most classes.
archive_classes() {
  if grep -q hbase/BlockFiles "$listed" && ! [ "$archive.begun" -nt "$jar" ]; then
    touch "$archive.begun"
    nice -n 19 "$java" -Xshare:dump -XX:+UseParallelGC -XX:SharedClassListFile="$listed" \
      -XX:SharedArchiveFile="$archive.$$" -cp "$jar" && mv -f "$archive.$$" "$archive"
  fi
  rm -f "$listed" "$archive.$$"
}

# The server may outlive the command that starts it, so it leaves that command's process group,
# where Ctrl-C and hang-ups arrive.
set -m
trap '' HUP
"$java" "@$root/conf/jvm.options" -Xmx3g $collector "$classes" \
  -Djava.io.tmpdir="$data/tmp" -Dkylin.logs="$data/logs" \
  -Dlog4j2.configurationFile="$root/conf/log4j2.properties" -Dlog4j2.shutdownHookEnabled=false \
  ${jvm_settings[@]+"${jvm_settings[@]}"} \
  -cp "$jar" io.kylinmr.server.process.ServerMain \
  "$root" "$data" "$@" </dev/null &
set +m
status=0
wait $! || status=$?
(set +e && cd / && archive_classes) </dev/null >/dev/null 2>&1 &
exit "$status"
