#!/usr/bin/env bash
# A Hadoop cluster on this machine, to try kylin.runtime=cluster on. See docs/cluster.md.
set -eu

KYLIN_ROOT=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
. "$KYLIN_ROOT/bin/common.sh"
module=$KYLIN_ROOT/kylin-trial-cluster
home=$(realpath -m "${KYLIN_CLUSTER:-$HOME/.kylin-mr-cluster}")

daemons=(namenode datanode resourcemanager nodemanager historyserver metastore zookeeper hmaster regionserver)
# The port that it opens, its jars, its heap and its command.
declare -A described=(
  [namenode]='8020 hadoop 256m org.apache.hadoop.hdfs.server.namenode.NameNode'
  [datanode]='9867 hadoop 256m org.apache.hadoop.hdfs.server.datanode.DataNode'
  [resourcemanager]='8032 hadoop 256m org.apache.hadoop.yarn.server.resourcemanager.ResourceManager'
  [nodemanager]='8042 hadoop 256m org.apache.hadoop.yarn.server.nodemanager.NodeManager'
  [historyserver]='10020 hadoop 256m org.apache.hadoop.mapreduce.v2.hs.JobHistoryServer'
  [metastore]='9083 services 384m org.apache.hadoop.hive.metastore.HiveMetaStore'
  [zookeeper]='2181 services 128m org.apache.zookeeper.server.ZooKeeperServerMain conf/zoo.cfg'
  [hmaster]='16000 services 256m org.apache.hadoop.hbase.master.HMaster start'
  [regionserver]='16020 services 512m org.apache.hadoop.hbase.regionserver.HRegionServer start'
  [hiveserver2]='10000 services 768m org.apache.hive.service.server.HiveServer2'
)
quick_jvm='-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData -Xms64m -Djava.net.preferIPv4Stack=true'
start_seconds=300
login=() tool_login=()

# A cluster keeps the options of its first start.
read_options() {
  if [ -e "$home/with-hiveserver2" ]; then daemons+=(hiveserver2); fi
  if [ -e "$home/with-kerberos" ]; then
    quick_jvm+=" -Djava.security.krb5.conf=$home/kerberos/krb5.conf"
    login=(KRB5PRINCIPAL=services/localhost "KRB5KEYTAB=$home/kerberos/all.keytab")
  fi
}

usage() {
  cat <<USAGE
Usage: bin/cluster.sh COMMAND

  start            Starts the daemons that are not running, and waits for them
    --hiveserver2  For a new cluster: it also has a HiveServer2
    --kerberos     For a new cluster: it has a KDC, and every daemon demands a login
  stop             Stops them all, and keeps their data
  status           Lists them; exits 0 only if all are running
  kill DAEMON      Kills one, as a crash would
  restart DAEMON   Kills one, and starts it again
  exec COMMAND...  Runs a command in the cluster's network, with its *_CONF_DIR variables set
  hdfs ARGUMENT... Runs "hdfs dfs", as in: hdfs -ls /kylin
  yarn ARGUMENT... Runs "yarn application", as in: yarn -list

Daemons: ${daemons[*]}
Everything is kept in \$KYLIN_CLUSTER, now $home.
USAGE
}

mistake() {
  printf '%s\n' "$@" >&2
  exit 2
}

# The time at which a live process began, which tells it from a later one with the same id.
birth_of() {
  awk '{ sub(/.*\) /, ""); if ($1 != "Z") print $20 }' "/proc/$1/stat" 2>/dev/null
}

remember() {
  echo "$2 $(birth_of "$2")" >"$home/run/$1"
}

# Prints the id of a process that this script started, or fails if it has ended.
pid_of() {
  local pid birth
  [ -f "$home/run/$1" ] && read -r pid birth <"$home/run/$1" &&
    [ -n "$birth" ] && [ "$(birth_of "$pid")" = "$birth" ] && echo "$pid"
}

is_running() {
  pid_of "$1" >/dev/null
}

end() {
  local pid
  pid=$(pid_of "$1") || return 0
  kill -KILL "$pid" 2>/dev/null || true
  while is_running "$1"; do sleep 0.05; done
}

# An idle process holds a network with only loopback, because MapReduce's shuffle and application
# masters listen on every interface whatever they are told.
start_network() {
  local as_root=()
  if [ "$(id -u)" -ne 0 ]; then as_root=(--map-root-user); fi
  rm -f "$home/run/network-ready"
  setsid unshare "${as_root[@]}" --net --uts sh -c \
    'ip link set lo up && hostname localhost && touch run/network-ready && exec sleep infinity' \
    </dev/null >"$home/logs/network.log" 2>&1 9>&- &
  remember network $!
  until [ -e "$home/run/network-ready" ]; do
    is_running network || fail "$(cat "$home/logs/network.log")" \
      "Cannot make a network namespace. Run this as root, or allow unprivileged user namespaces."
    sleep 0.05
  done
}

# Sets "enter" to the words that run a command in that network.
find_network() {
  local pid
  pid=$(pid_of network) || fail "The cluster in $home is not running. Run bin/cluster.sh start."
  enter=(nsenter --target "$pid" --net --uts)
  if [ "$(id -u)" -ne 0 ]; then enter+=(--user --preserve-credentials); fi
}

# The daemons run from copies, so that a compile cannot change their jars under them.
install() {
  local jar file
  compile_if_needed kylin-dist "$KYLIN_JARS/kylin-dist.jar"
  if ! [ "$module/target/fetched" -nt "$module/pom.xml" ]; then
    echo "Fetching Hadoop's daemons..." >&2
    rm -rf "$module/target"
    mvn -B -q -f "$module/pom.xml" package </dev/null >logs/maven.log 2>&1 ||
      fail "$(head -n 30 logs/maven.log)" "Maven failed. All of its output is in $home/logs/maven.log."
    touch "$module/target/fetched"
  fi
  rm -rf lib conf
  # HDFS insists on folders for its web pages, which Maven does not have.
  mkdir -p lib/services lib/pages/webapps/{hdfs,datanode,static}
  cp -pr "$module"/target/{hadoop,services} lib/
  for jar in "$KYLIN_JARS"/server/*.jar; do
    case ${jar##*/} in
      kylin-hive-relocated-*) printf '%s\0' "$jar" ;;
      kylin-*) ;;
      *) printf '%s\0' "$jar" ;;
    esac
  done | xargs -0 cp -pt lib/services
  cp -r "$module/conf" conf
  cp "$KYLIN_ROOT/conf/jvm.options" conf/
  if [ -e with-kerberos ]; then install_kerberos; fi
  for file in conf/*/*.xml conf/zoo.cfg; do
    sed -i "s|@HOME@|$home|g; s|@JVM@|$quick_jvm|g" "$file"
  done
}

install_kerberos() {
  local added site
  for added in conf/kerberos/*.xml; do
    for site in conf/h*/"${added##*/}"; do
      sed -i '$d' "$site"
      sed 1,2d "$added" >>"$site"
    done
  done
  "$(dirname "$(realpath "$JAVA")")/javac" -proc:none -d lib/pages \
    -cp "$(printf '%s:' lib/services/{hadoop-common,hadoop-annotations,hive-service}-*.jar)" "$module"/java/{org/apache/hadoop/io,io/kylinmr/trial}/*.java ||
    fail "Cannot compile $module/java, which needs a JDK."
}

# It makes new keys whenever it starts, so it lives exactly as long as the network.
start_kdc() {
  rm -rf kerberos
  mkdir kerberos
  : >logs/kdc.log
  run_java hadoop 128m org.apache.hadoop.minikdc.MiniKdc kerberos conf/kerberos/kdc.properties \
    kerberos/all.keytab services/localhost HTTP/localhost kylin >>logs/kdc.log 2>&1 &
  remember kdc $!
  until grep -q 'created keytab' logs/kdc.log; do
    is_running kdc || fail "The KDC has stopped. See $home/logs/kdc.log."
    sleep 0.1
  done
}

# run_java JARS HEAP CLASS ARGUMENT...: replaces this shell.
run_java() {
  local jars=$1 heap=$2 options logging=-Dlog4j.configuration=file:conf/log4j.properties
  shift 2
  read -r -a options <<<"$quick_jvm"
  if [ "$jars" = services ]; then logging=-Dlog4j2.configurationFile=conf/log4j2.properties; fi
  exec env -i "${tool_login[@]}" PATH="$PATH" LANG=C.UTF-8 JAVA_HOME="$(dirname "$(dirname "$(realpath "$JAVA")")")" \
    setsid "${enter[@]}" "$JAVA" "@$KYLIN_ROOT/conf/jvm.options" "${options[@]}" "-Xmx$heap" "$logging" -Dlevel=INFO \
    -Djava.io.tmpdir="$home/tmp" -Dderby.stream.error.file=logs/derby.log \
    -cp "conf/hadoop:conf/hive:conf/hbase:lib/pages:lib/$jars/*" "$@" </dev/null 9>&-
}

# A command that must succeed, with Hadoop's jars.
run_tool() {
  (tool_login=("${login[@]}") && run_java hadoop 256m "$@") >>logs/tools.log 2>&1 || fail "$1 failed. See $home/logs/tools.log."
}

# One of Hadoop's own commands, as the superuser.
client() {
  local options
  read -r -a options <<<"$quick_jvm"
  find_network
  find_java
  exec env -u HADOOP_USER_NAME "${login[@]}" "${enter[@]}" "$JAVA" "${options[@]}" -Dlevel=ERROR \
    -Dlog4j.configuration="file:$home/conf/log4j.properties" -cp "$home/conf/hadoop:$home/lib/hadoop/*" "$@"
}

launch() {
  local daemon words
  for daemon in "$@"; do
    if ! is_running "$daemon"; then
      read -r -a words <<<"${described[$daemon]}"
      run_java "${words[@]:1}" >>"logs/$daemon.log" 2>&1 &
      remember "$daemon" $!
    fi
  done
}

await() {
  local daemon listening
  for daemon in "$@"; do
    listening=$(printf ':%04X 0*:0000 0A' "${described[$daemon]%% *}")
    until "${enter[@]}" grep -qs "$listening" /proc/net/tcp /proc/net/tcp6; do
      is_running "$daemon" || fail "The $daemon has stopped. See $home/logs/$daemon.log."
      [ "$SECONDS" -lt "$start_seconds" ] ||
        fail "The $daemon is not listening after $start_seconds seconds. See $home/logs/$daemon.log."
      sleep 0.2
    done
  done
}

open_home() {
  case $home in
    *[!A-Za-z0-9_./-]*) mistake "Hadoop cannot run in $home. Set KYLIN_CLUSTER to a path of letters, digits and _ . / -" ;;
  esac
  if [ ! -e "$home/cluster.lock" ] && [ -n "$(ls -A "$home" 2>/dev/null)" ]; then
    mistake "$home holds something other than a trial cluster. Set KYLIN_CLUSTER to a new or empty folder."
  fi
  mkdir -p "$home"
  chmod 700 "$home"
  cd "$home"
  exec 9>cluster.lock
  flock 9
  mkdir -p data logs run tmp
}

start() {
  local tool option
  for option in "$@"; do
    if [ -e data/prepared ] && [ ! -e "with-${option#--}" ]; then
      mistake "The cluster in $home was made without $option. Set KYLIN_CLUSTER to a new folder."
    fi
    touch "with-${option#--}"
  done
  read_options
  for tool in unshare nsenter setsid ip hostname; do
    command -v $tool >/dev/null || fail "The trial cluster needs Linux and its $tool command. Install util-linux, iproute2 and hostname."
  done
  find_java
  if ! is_running network; then
    stop
    install
    start_network
    find_network
    if [ -e with-kerberos ]; then start_kdc; fi
  fi
  find_network
  SECONDS=0
  if [ ! -e data/prepared ]; then
    stop_daemons
    rm -rf data/*
    run_tool org.apache.hadoop.hdfs.server.namenode.NameNode -format
  fi
  launch namenode datanode zookeeper resourcemanager nodemanager
  await namenode datanode
  run_tool org.apache.hadoop.hdfs.tools.DFSAdmin -safemode wait
  if [ ! -e data/prepared ]; then
    # What an administrator would do for the user "kylin", who is no superuser.
    run_tool org.apache.hadoop.fs.FsShell -D fs.permissions.umask-mode=000 -mkdir -p \
      /kylin /tmp/hadoop-yarn/staging{,/history} /user/kylin /user/hive/warehouse
    touch data/prepared
  fi
  # HiveServer2 would wait a minute before it tried the metastore again.
  launch historyserver metastore hmaster regionserver
  await metastore
  launch "${daemons[@]}"
  await "${daemons[@]}"
  echo "The cluster is running, in $home."
}

# Containers have sessions of their own, and outlive a killed NodeManager.
end_containers() {
  find /proc -mindepth 2 -maxdepth 2 -name cwd -lname "$home/data/nm-local-dir/*" 2>/dev/null |
    cut -d/ -f3 | xargs -r kill -KILL 2>/dev/null || true
}

# Every daemon recovers from its own log, so none needs a slow, orderly end.
stop_daemons() {
  local index
  for ((index = ${#daemons[@]} - 1; index >= 0; index--)); do end "${daemons[index]}"; done
  end_containers
  # It would show HBase's dead servers as alive until their sessions ran out.
  rm -rf data/zookeeper
}

stop() {
  stop_daemons
  end kdc
  end network
}

crash() {
  end "$1"
  if [ "$1" = nodemanager ]; then end_containers; fi
}

status() {
  local daemon pid code=0
  for daemon in "${daemons[@]}"; do
    if pid=$(pid_of "$daemon"); then
      printf '%-16s running, process %s\n' "$daemon" "$pid"
    else
      printf '%-16s stopped\n' "$daemon"
      code=1
    fi
  done
  return $code
}

if [ "${1:-}" != start ]; then read_options; fi
case ${1:-}:$# in
  start:*)
    [[ " ${*:2}" =~ ^( |( --kerberos| --hiveserver2)+)$ ]] || mistake "$(usage)"
    open_home
    start "${@:2}"
    ;;
  stop:1) open_home; stop ;;
  status:1) status ;;
  kill:2 | restart:2)
    [[ " ${daemons[*]} " == *" $2 "* ]] || mistake "There is no daemon '$2'. Choose from: ${daemons[*]}."
    find_network
    open_home
    crash "$2"
    if [ "$1" = restart ]; then
      find_java
      launch "$2"
      await "$2"
    fi
    ;;
  exec:1) mistake "Give exec a command, such as: bin/cluster.sh exec bash" ;;
  exec:*)
    find_network
    # Inside, Maven could not fetch anything.
    find_java
    compile_if_needed kylin-dist "$KYLIN_JARS/kylin-dist.jar"
    export HADOOP_CONF_DIR=$home/conf/hadoop HIVE_CONF_DIR=$home/conf/hive HBASE_CONF_DIR=$home/conf/hbase
    export HADOOP_USER_NAME=${HADOOP_USER_NAME:-kylin} KYLIN_DATA=${KYLIN_DATA:-$home/kylin} KYLIN_CLUSTER=$home
    exec "${enter[@]}" "${@:2}"
    ;;
  hdfs:*) client org.apache.hadoop.fs.FsShell "${@:2}" ;;
  yarn:*) client org.apache.hadoop.yarn.client.cli.ApplicationCLI application "${@:2}" ;;
  --help:1 | -h:1) usage ;;
  *) mistake "$(usage)" ;;
esac
