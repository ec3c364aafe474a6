#!/bin/sh
# Builds cubes up to today, then takes in late and corrected facts: nightly.sh CUBE...
# A changed lookup rebuilds nothing. Derived columns get their new values from the build.
set -u
kylin=${KYLIN_HOME:?Set it to the folder of Kylin MR}/bin/kylin.sh
: "${1:?Usage: nightly.sh CUBE...}"

# One cube's failure must not cost the others their night.
status=0
for cube in "$@"; do
  "$kylin" build "$cube" --end today || status=1
  "$kylin" refresh "$cube" --stale --facts-only || status=1
done
exit $status
