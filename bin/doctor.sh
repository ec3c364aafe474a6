#!/usr/bin/env bash
# The JVM of "kylin.sh doctor", with the server's options: doctor.sh JAVA DATA_FOLDER SCRATCH SECONDS [KEY=VALUE]...
set -eu
KYLIN_ROOT=$(dirname "$(dirname "$0")")
. "$KYLIN_ROOT/bin/common.sh"
java=$1 scratch=$3
shift

prepare_jvm -XX:TieredStopAtLevel=1 -Djava.io.tmpdir="$scratch" -Dkylin.logs="$scratch"
exec "$java" "${jvm_options[@]}" io.kylinmr.server.process.DoctorMain "$KYLIN_CONF" "$@" </dev/null
