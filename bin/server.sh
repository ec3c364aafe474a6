#!/usr/bin/env bash
# The server's JVM, as kylin.sh starts it: server.sh JAVA DATA_FOLDER [--serve] [KEY=VALUE]...
set -eu
KYLIN_ROOT=$(dirname "$(dirname "$0")")
. "$KYLIN_ROOT/bin/common.sh"
java=$1 data=$2
shift 2
if [ "${1:-}" = --serve ]; then
  shift
  # Short pauses, so that a heavy query or a build does not hold up small queries. With NewSize, G1
  # sizes the young generation for them and ignores NewRatio, which it need not say.
  # shellcheck disable=SC2034
  collector='-XX:+UseG1GC -XX:MaxGCPauseMillis=25 -XX:NewSize=16m -Xlog:gc+ergo=off'
  # Java's usual thresholds. Those of jvm.options would leave much of a query's code, which runs
  # once for each, unoptimised for the first 50,000 queries.
  compiler='-XX:Tier4InvocationThreshold=5000 -XX:Tier4MinInvocationThreshold=600 -XX:Tier4CompileThreshold=15000'
else
  unset collector
  compiler=''
fi
jar=$KYLIN_JARS/kylin-dist.jar

# Loading classes takes almost half of a short run, and Java maps an archive of them much faster.
# Until there is one for this Java and these jars, a run lists what it loads. A package is never written to.
cache=$KYLIN_JARS
if [ ! -f "$KYLIN_ROOT/pom.xml" ]; then cache=${XDG_CACHE_HOME:-${HOME:-$data}/.cache}/kylin-mr; fi
place=$cache/classes-$(printf %s "$java $jar" | cksum | cut -d' ' -f1)
archive=$place-$(date -r "$jar" +%s)-$(date -r "$java" +%s).jsa
listed=$archive.$$.txt
classes=-Xshare:auto
if [ -f "$archive" ]; then
  classes=-XX:SharedArchiveFile=$archive
elif [ ! -e "$archive.begun" ] && mkdir -p "$cache" 2>/dev/null && [ -w "$cache" ]; then
  classes=-XX:DumpLoadedClassList=$listed
fi

# Once, from the first run that has built a cube and so has loaded most classes.
archive_classes() {
  if grep -q hbase/BlockFiles "$listed" && (set -C && : >"$archive.begun"); then
    # Those of earlier jars go, and those of other installations that may be long gone.
    find "$cache" -maxdepth 1 -name 'classes-*' ! -name "${archive##*/}*" \( -name "${place##*/}-*" -o -mtime +30 \) -delete
    nice -n 19 "$java" -Xshare:dump -XX:+UseParallelGC -XX:SharedClassListFile="$listed" \
      -XX:SharedArchiveFile="$archive.$$" -cp "$jar" && mv -f "$archive.$$" "$archive"
  fi
  rm -f "$listed" "$archive.$$"
}

# shellcheck disable=SC2086
prepare_jvm "$classes" $compiler -Djava.io.tmpdir="$data/tmp" -Dkylin.logs="$data/logs"
# The server may outlive the command that starts it, so it leaves that command's process group,
# where Ctrl-C and hang-ups arrive.
set -m
trap '' HUP
"$java" "${jvm_options[@]}" io.kylinmr.server.process.ServerMain "$KYLIN_ROOT" "$KYLIN_CONF" "$data" "$@" </dev/null &
set +m
status=0
wait $! || status=$?
(set +e && cd / && archive_classes) </dev/null >/dev/null 2>&1 &
exit "$status"
