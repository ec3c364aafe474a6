#!/usr/bin/env bash
# A Kafka broker on this machine's loopback, to try streaming on. See docs/streaming.md.
set -eu

KYLIN_ROOT=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
. "$KYLIN_ROOT/bin/common.sh"
absolute() { case $1 in /*) echo "$1" ;; *) echo "$PWD/$1" ;; esac; }
home=$(absolute "${KYLIN_BROKER:-$HOME/.kylin-mr-broker}")
jars=$(absolute "${KYLIN_BROKER_JARS:-$home/jars}")
version=4.4.0
jvm=(-Xmx512m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Djava.net.preferIPv4Stack=true)
start_seconds=120

usage() {
  cat <<USAGE
Usage: bin/broker.sh COMMAND

  start [PORT]  Starts the broker on 127.0.0.1, and waits for it. It takes PORT, by default 9092, and the next
  run [PORT]    The same in the foreground
  send TOPIC    Sends each line of standard input to that topic, which it makes if need be
  stop          Stops it, and keeps its topics
  status        Exits 0 only if it is running
  fetch         Only fetches its jars with Maven, as the first start does

Everything is kept in \$KYLIN_BROKER, now $home.
Settings in local.properties there replace the script's own.
USAGE
}

mistake() {
  printf '%s\n' "$@" >&2
  exit 2
}

# Prints the broker's process id. The mark tells it from a later process with the same id.
broker_pid() {
  local pid mark
  [ -f "$home/broker.pid" ] && read -r pid mark <"$home/broker.pid" &&
    ps -ww -o args= -p "$pid" | grep -qF -e "-Dkylin.broker=$mark" && echo "$pid"
}

open_home() {
  if [ ! -e "$home/server.properties" ] && [ ! -e "$home/local.properties" ] && [ -n "$(ls -A "$home" 2>/dev/null)" ]; then
    mistake "$home holds something other than a trial broker. Set KYLIN_BROKER to a new or empty folder."
  fi
  mkdir -p "$home"
  chmod 700 "$home"
  cd "$home"
  touch server.properties local.properties
}

# Runs a goal of the dependency plug-in.
maven() {
  command -v mvn >/dev/null || fail "Kafka's jars must be fetched, which needs Maven. Install it, so that mvn is on PATH."
  mvn -B -q "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:$1" "${@:2}" </dev/null >maven.log 2>&1 ||
    fail "$(head -n 30 maven.log)" "Maven failed. All of its output is in $home/maven.log."
}

# The broker gets the libraries that Kafka itself asks for, and none of the product's.
fetch() {
  local work
  if [ -e "$jars/kafka_2.13-$version.jar" ]; then return 0; fi
  echo "Fetching Kafka $version..." >&2
  mkdir -p "$jars"
  work=$(mktemp -d "$jars/fetching.XXXXXX")
  cat >"$work/pom.xml" <<POM
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>io.kylinmr</groupId><artifactId>broker-jars</artifactId><version>1</version><packaging>pom</packaging>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>$version</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>
POM
  maven copy-dependencies -f "$work/pom.xml" -DincludeScope=runtime -DoutputDirectory="$work"
  # The jar that says that all are there comes last.
  find "$work" -name '*.jar' ! -name 'kafka_*' -exec mv {} "$jars" \;
  mv "$work"/kafka_*.jar "$jars"
  rm -rf "$work"
}

prepare() {
  if ! [[ $1 =~ ^[1-9][0-9]{0,4}$ ]] || [ "$1" -ge 65535 ]; then mistake "'$1' is not a port. Give a number from 1 to 65534."; fi
  if broker_pid >/dev/null; then mistake "The broker in $home is already running. Run bin/broker.sh stop first."; fi
  open_home
  find_java
  fetch
  cat - local.properties >server.properties <<SETTINGS
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$(($1 + 1))
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$1,CONTROLLER://127.0.0.1:$(($1 + 1))
log.dirs=data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
log.cleaner.dedupe.buffer.size=2097152
# After a crash, the broker must wait for its former session to end.
broker.session.timeout.ms=3000
broker.heartbeat.interval.ms=300
SETTINGS
  if [ ! -e data/meta.properties ]; then
    "$JAVA" "${jvm[@]}" -cp "$jars/*" kafka.tools.StorageTool format -c server.properties \
      -t "$(head -c 16 /dev/urandom | base64 | tr '+/' xy | tr -d =)" </dev/null >broker.log 2>&1 ||
      fail "Cannot make the broker's storage. See $home/broker.log."
  fi
  mark=$$-$RANDOM-$RANDOM
  command=("$JAVA" "-Dkylin.broker=$mark" "${jvm[@]}" -cp "$jars/*" kafka.Kafka server.properties)
}

start() {
  prepare "$1"
  : >broker.log
  nohup "${command[@]}" </dev/null >>broker.log 2>&1 &
  echo "$! $mark" >broker.pid
  SECONDS=0
  until grep -q 'Kafka Server started' broker.log; do
    kill -0 $! 2>/dev/null || fail "The broker has stopped. Is port $1 or the next in use? See $home/broker.log."
    [ "$SECONDS" -lt "$start_seconds" ] || fail "The broker is not ready after $start_seconds seconds. See $home/broker.log."
    sleep 0.1
  done
  echo "The broker is running at 127.0.0.1:$1, in $home."
}

# Kafka's own console producer, whose libraries are among the broker's.
send() {
  local address tools=$jars/tools
  broker_pid >/dev/null || mistake "No broker is running in $home. Run bin/broker.sh start first."
  [[ $1 =~ ^[[:alnum:]_.][[:alnum:]_.-]*$ ]] || mistake "'$1' is no topic's name. Use letters, digits, '.', '_' and '-'."
  cd "$home"
  find_java
  if [ ! -e "$tools/kafka-tools-$version.jar" ]; then
    maven copy -Dartifact="org.apache.kafka:kafka-tools:$version" -DoutputDirectory="$tools"
  fi
  address=$(grep -oE 'PLAINTEXT://[^,]+' server.properties | tail -n 1)
  exec "$JAVA" "${jvm[@]}" -Dfile.encoding=UTF-8 -Dorg.slf4j.simpleLogger.defaultLogLevel=error -cp "$jars/*:$tools/*" \
    org.apache.kafka.tools.ConsoleProducer --bootstrap-server "${address#*//}" --topic "$1"
}

stop() {
  local pid
  pid=$(broker_pid) || return 0
  kill "$pid"
  SECONDS=0
  while broker_pid >/dev/null; do
    if [ "$SECONDS" -ge 30 ]; then kill -KILL "$pid" 2>/dev/null || true; fi
    sleep 0.1
  done
}

case ${1:-}:$# in
  start:[12]) start "${2:-9092}" ;;
  run:[12])
    prepare "${2:-9092}"
    echo "$$ $mark" >broker.pid
    exec "${command[@]}"
    ;;
  send:2) send "$2" ;;
  stop:1) stop ;;
  status:1) if pid=$(broker_pid); then echo "running, process $pid"; else echo stopped && exit 1; fi ;;
  fetch:1) open_home; fetch ;;
  --help:1 | -h:1) usage ;;
  *) mistake "$(usage)" ;;
esac
