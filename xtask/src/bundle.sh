#!/bin/sh
# Runs the test suite and the benchmarks on the platform that HIP_PLATFORM names, or the default.
cd "$(dirname "$0")" || exit
status=0
./doctor || status=1
./suite --test-threads=1 || status=1
./compare || status=1
exit $status
