#!/usr/bin/env bash
# Queues a build from a cube's last segment up to the latest whole interval, and prints the job.
set -eu

interval=${2:-3600000} delay=${3:-0}
if [ $# -lt 1 ] || [ $# -gt 3 ] || ! [[ $interval =~ ^[1-9][0-9]{0,14}$ && $delay =~ ^(0|[1-9][0-9]{0,14})$ ]]; then
  echo "Usage: build-incremental-cube.sh CUBE [INTERVAL_MS] [DELAY_MS], with whole numbers and an interval above 0." >&2
  exit 2
fi

end=$(($(date +%s) * 1000 - delay))
exec "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/kylin.sh" org.apache.kylin.tool.job.CubeBuildingCLI \
  --cube "$1" --endTime $((end - end % interval)) --format json
