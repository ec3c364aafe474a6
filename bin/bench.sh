#!/usr/bin/env bash
# Times builds beside Apache Kylin and DuckDB. Try: bin/bench.sh --help
set -eu

KYLIN_ROOT=$(CDPATH='' cd -P "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
. "$KYLIN_ROOT/bin/common.sh"
target=$KYLIN_ROOT/kylin-bench/target

find_java
compile_if_needed kylin-bench "$target/kylin-bench.jar"
exec "$JAVA" -Dkylin.root="$KYLIN_ROOT" -Djava.awt.headless=true \
  -cp "$target/kylin-bench.jar:$(cat "$target/classpath.txt")" io.kylinmr.bench.Benchmark "$@"
