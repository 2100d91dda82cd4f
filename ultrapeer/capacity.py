"""What a standby could bring as an ultra-peer, and the one number by which standbys are ordered."""

import math
import shutil
import time
from pathlib import Path

import psutil

from protocol.membership import Capacity

_GB = 2**30
_ENOUGH = {
    "cores": 8,
    "memory_bytes": 16 * _GB,
    "free_disk_bytes": 50 * _GB,
    "megabits": 1000,
    "uptime_seconds": 604_800,
}


def measure(addresses: list[str], home: Path) -> Capacity:
    speeds = [card.speed for card in psutil.net_if_stats().values() if card.isup]
    return Capacity(
        addresses,
        psutil.cpu_count() or 1,
        psutil.virtual_memory().total,
        shutil.disk_usage(home).free,
        max([*speeds, 100]),  # Wi-Fi and virtual cards report no speed.
        max(time.time() - psutil.boot_time(), 0),
    )


def score(capacity: Capacity) -> float:
    """From 0 to 1. A geometric mean, so that plenty of one resource does not make up for the lack of another."""
    shares = [min(max(getattr(capacity, name) / enough, 0.01), 1) for name, enough in _ENOUGH.items()]
    return round(math.pow(math.prod(shares), 1 / len(shares)), 2)
