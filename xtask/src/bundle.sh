#!/bin/sh
# Runs the tests and the benchmarks on the platform that HIP_PLATFORM names, or the default.
cd "$(dirname "$0")" || exit
export HIP_RS_TEST_SKIPS="$PWD/expected-skips"
status=0
./doctor || status=1
for tests in @TESTS@; do
    "./$tests" --test-threads=1 || status=1
done
if [ -e compare ]; then ./compare || status=1; fi
exit $status
