# shellcheck shell=bash
# Sourced by the scripts beside it, with KYLIN_ROOT set to the installation. Needs only bash 3.2.

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

# Sets KYLIN_JARS to the folder of kylin-dist.jar, server/ and cli/. A checkout compiles them; a package brings them.
if [ -f "$KYLIN_ROOT/pom.xml" ]; then KYLIN_JARS=$KYLIN_ROOT/kylin-dist/target; else KYLIN_JARS=$KYLIN_ROOT/lib; fi

# Sets JAVA to the java of JAVA_HOME, or else of PATH, if its version will do.
find_java() {
  local advice="Install Java 17 or 21, or point JAVA_HOME at one of them." version='' key value
  if [ -n "${JAVA_HOME:-}" ]; then
    JAVA=$JAVA_HOME/bin/java
    [ -x "$JAVA" ] || fail "JAVA_HOME is $JAVA_HOME, which has no bin/java. $advice"
    # Reading the JDK's own description saves starting a JVM.
    if [ -r "$JAVA_HOME/release" ]; then
      while IFS='=' read -r key value; do
        if [ "$key" = JAVA_VERSION ]; then version=${value//\"/}; fi
      done <"$JAVA_HOME/release"
    fi
  else
    JAVA=$(command -v java) || fail "Kylin MR needs Java, and there is no java on PATH. $advice"
  fi
  if [ -z "$version" ]; then
    version=$("$JAVA" -version 2>&1 | sed -n 's/.* version "\([^"]*\)".*/\1/p')
  fi
  # Java 23 disabled the access-control calls with which Hadoop finds its user.
  { [ "${version%%[!0-9]*}" -ge 17 ] && [ "${version%%[!0-9]*}" -lt 23 ]; } 2>/dev/null ||
    fail "Kylin MR needs Java 17 to 22, but $JAVA is version ${version:-unknown}. $advice"
}

# Sets jvm_options to what the server's JVM and the doctor's share, and prepares their environment.
# Unless the caller has set collector, it is the parallel one, which builds fastest.
prepare_jvm() {
  local collector=${collector:--XX:+UseParallelGC} users_options classpath=$KYLIN_JARS/kylin-dist.jar site=$KYLIN_CONF/site-jars site_jar
  read -r -a users_options <<<"${KYLIN_JVM_SETTINGS:-}"
  case ${KYLIN_JVM_SETTINGS:-} in *-XX:+Use*GC*) collector='' ;; esac
  # After ours, so that they replace none of our classes, and the archive of those still fits.
  for site_jar in "$site"/*.jar; do
    [ -e "$site_jar" ] || [ -L "$site_jar" ] || continue
    case $site_jar in *:*) fail "Java cannot load $site_jar. Move it to a path without a colon." ;; esac
    classpath+=:$site_jar
  done
  # shellcheck disable=SC2034,SC2206
  jvm_options=("@$KYLIN_ROOT/conf/jvm.options" -Xmx3g $collector "$@"
    -Dlog4j2.configurationFile="$KYLIN_ROOT/conf/log4j2.properties" -Dlog4j2.shutdownHookEnabled=false
    ${users_options[@]+"${users_options[@]}"} -Dkylin.siteJars="$site" -cp "$classpath")
  # Hive reads a cluster's settings from these unasked, even when the runtime is embedded.
  export KYLIN_HIVE_CONF_DIR=${HIVE_CONF_DIR:-}
  unset HIVE_CONF_DIR HIVE_HOME METASTORE_CONF_DIR METASTORE_HOME
}

# compile_if_needed MODULE JAR: in a checkout, packages MODULE and what it needs if any source is newer than JAR,
# which must be the last file that MODULE's build writes.
compile_if_needed() {
  local work=$KYLIN_ROOT/target
  if [ ! -f "$KYLIN_ROOT/pom.xml" ]; then return 0; fi
  if [ ! -e "$work/compile.unfinished" ] && is_current "$2"; then return 0; fi
  { mkdir -p "$work" 2>/dev/null && [ -w "$work" ]; } ||
    fail "Kylin MR must be compiled, but $KYLIN_ROOT is read-only. Run a command as its owner once."
  (
    lock_output >&9 || fail "Cannot lock $work/compile.lock, which needs flock or perl."
    if [ -e "$work/compile.unfinished" ] || ! is_current "$2"; then compile "$1" "$2" "$work"; fi
  ) 9>"$work/compile.lock" || exit 1
}

# Folders count too, so that a deleted source is noticed.
is_current() {
  [ -f "$1" ] && [ -z "$(find "$KYLIN_ROOT/pom.xml" "$KYLIN_ROOT"/kylin-*/pom.xml \
    "$KYLIN_ROOT"/kylin-*/src/main -newer "$1" -print -quit)" ]
}

# Waits to lock the file that is open as standard output. The lock ends when the last process that
# has it open does, however that dies. macOS has no flock command, but has perl.
lock_output() {
  if command -v flock >/dev/null; then flock 1; else perl -e 'flock(STDOUT, 2) or exit 1'; fi
}

compile() {
  local module=$1 jar=$2 work=$3 relocated status=0
  command -v mvn >/dev/null || fail "Kylin MR must be compiled, which needs Maven. Install it, so that mvn is on PATH."
  [ -x "$(dirname "$(readlink -f "$JAVA")")/javac" ] ||
    fail "Kylin MR must be compiled, which needs a JDK, and $JAVA has no javac beside it. Install JDK 17, or point JAVA_HOME at it."
  echo "Compiling Kylin MR (the first time, Maven also fetches its libraries)..." >&2
  if [ -e "$work/compile.unfinished" ]; then
    # Maven would take the half-written files of an interrupted run for finished ones.
    rm -rf "$KYLIN_ROOT"/kylin-*/target/{classes,maven-status,*.jar}
  fi
  for relocated in "$KYLIN_ROOT"/kylin-hive-relocated/target/relocated-*.jar; do
    # A whole jar ends with this signature and 18 more bytes; a run of Maven by hand may have been cut short.
    if [ "$(tail -c 22 "$relocated" 2>/dev/null | od -An -tx1 -N4 | tr -d ' ')" != 504b0506 ]; then
      rm -f "$relocated"
    fi
  done
  touch "$work/compile.unfinished"
  (cd "$KYLIN_ROOT" && mvn -B -q -Dmaven.test.skip=true -Darchive.skip=true -Pbench -pl "$module" -am package) \
    </dev/null >"$work/compile.log" 2>&1 || status=$?
  # Above 128, a signal ended Maven.
  [ "$status" -le 128 ] || fail "Compiling was interrupted. Run the command again."
  # A source that was saved while Maven ran must still count as newer.
  if [ "$status" -eq 0 ]; then touch -r "$work/compile.unfinished" "$jar"; fi
  rm -f "$work/compile.unfinished"
  [ "$status" -eq 0 ] || fail "$(head -n 30 "$work/compile.log")" "Compiling failed. All of Maven's output is in $work/compile.log."
}
