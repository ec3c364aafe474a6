#!/usr/bin/env bash
# Kylin MR's command line. Try: bin/kylin.sh --help
set -eu

script=${BASH_SOURCE[0]}
while [ -L "$script" ]; do
  target=$(readlink "$script")
  case $target in
    /*) script=$target ;;
    *) script=$(dirname "$script")/$target ;;
  esac
done
KYLIN_ROOT=$(CDPATH='' cd -P "$(dirname "$script")/.." && pwd)
. "$KYLIN_ROOT/bin/common.sh"

case $KYLIN_ROOT in
  *[:,!]*) fail "Java and its libraries cannot run from $KYLIN_ROOT. Move it to a path without : , or !" ;;
esac
find_java
compile_if_needed kylin-dist "$KYLIN_JARS/kylin-dist.jar"

# Under cron's bare locale, Java would garble every argument and file name that is not ASCII.
case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in
  C | POSIX) if [ "$(uname)" = Linux ]; then export LC_ALL=C.UTF-8; fi ;;
esac
export KYLIN_DATA=${KYLIN_DATA:-$HOME/.kylin-mr}
if [ -n "${KYLIN_CONF:-}" ]; then
  [ -f "$KYLIN_CONF/kylin.properties" ] ||
    fail "KYLIN_CONF is $KYLIN_CONF, which has no kylin.properties. Set it to that file's folder, or unset it."
  KYLIN_CONF=$(CDPATH='' cd -P "$KYLIN_CONF" && pwd)
fi
export KYLIN_CONF=${KYLIN_CONF:-$KYLIN_ROOT/conf}
terminal=false
if [ -t 2 ] && [ "${TERM:-dumb}" != dumb ]; then terminal=true; fi
keyboard=false
if [ -t 0 ] && [ -t 1 ]; then keyboard=true; fi

exec "$JAVA" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
  -Dkylin.root="$KYLIN_ROOT" -Dkylin.terminal=$terminal -Dkylin.keyboard=$keyboard \
  -cp "$KYLIN_JARS/cli/*" io.kylinmr.cli.Main "$@"
