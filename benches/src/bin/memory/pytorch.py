"""Replays workloads on PyTorch's allocator, and prints each one's bytes taken and seconds.

Each line of the input is a workload: a number of repeats, and then its events. A positive
number allocates that many bytes, and any other frees the allocation that it is the negative of.
"""

import sys
import time

import torch


def replay(events, observe):
    buffers = []
    for event in events:
        if event > 0:
            buffers.append(torch.empty(event, dtype=torch.uint8, device="cuda"))
            observe(buffers[-1])
        else:
            buffers[-event] = None


def free_bytes(buffer):
    buffer[:256].zero_()
    return torch.cuda.mem_get_info()[0]


def empty_cache():
    torch.cuda.synchronize()
    torch.cuda.empty_cache()


free_bytes(torch.empty(256, dtype=torch.uint8, device="cuda"))
for line in sys.stdin.readlines():
    repeats, *events = map(int, line.split())
    empty_cache()
    free = [torch.cuda.mem_get_info()[0]]
    for _ in range(repeats):
        replay(events, lambda buffer: free.append(free_bytes(buffer)))
    empty_cache()
    started = time.perf_counter()
    for _ in range(repeats):
        replay(events, lambda _: None)
    print(free[0] - min(free), time.perf_counter() - started)
