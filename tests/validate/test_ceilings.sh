#!/bin/sh
# A ceiling on an accuracy figure falls with the figure, and rises only on request.
set -eu
cd "$(dirname "$(readlink -f "$0")")/../.."
ceilings=$(mktemp)
trap 'rm -f "$ceilings"' EXIT

# Usage: assert_status EXPECTED_STATUS ACTION QUESTION MEAN P95
assert_status() {
    status=0
    validate/ceilings.sh "$2" "$ceilings" <<TABLE || status=$?
### Check set

| Question | Points | Mean | Median | 95th | Worst |
|---|--:|--:|--:|--:|--:|
| $3 | 10 | $4% | 1.0% | $5% | 99.0% |
TABLE
    if [ "$status" != "$1" ]; then
        echo "$2 of ($3, $4%, $5%) exited with $status; expected $1" >&2
        exit 1
    fi
}

assert_status 1 check Blind 4.0 10.0
assert_status 0 lower Blind 4.0 10.0
assert_status 0 check Blind 3.0 9.5
assert_status 0 check Blind 4.0 10.0
assert_status 1 check Blind 4.1 10.0
assert_status 1 check Blind 4.0 10.1

# The mean's ceiling falls, and the percentile's stays.
assert_status 1 lower Blind 3.0 11.0
assert_status 0 check Blind 3.0 10.0
assert_status 1 check Blind 3.1 10.0
assert_status 1 check Blind 3.0 11.0

assert_status 0 reset Blind 3.0 11.0
assert_status 0 check Blind 3.0 11.0

# Renaming a row does not remove its ceiling.
assert_status 1 lower Other 5.0 12.0
assert_status 1 check Other 5.0 12.0
assert_status 0 reset Other 5.0 12.0
assert_status 0 check Other 5.0 12.0
