"""What this machine gives the engine: its libraries, its processor, its cores and its memory."""

import os
import platform
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from llmcalc.core.errors import ProviderError

OTHER_MODELS = "set an API key, or use a server such as Ollama with -m ollama:NAME"

_CGROUPS = Path("/sys/fs/cgroup")
_LIBRARY_ADVICE = {
    "linux": "Install the OpenMP library: apt install libgomp1, or dnf install libgomp",
    "win32": "Install Microsoft's Visual C++ Redistributable for x64",
    "darwin": "It needs macOS 13 or later",
}


def check_engine() -> None:
    """Raise ProviderError, with the step that mends it, if the engine cannot run here."""
    if sys.platform == "linux" and platform.machine() == "x86_64" and not _has_avx2():
        raise ProviderError(
            "the engine needs a processor with AVX2. In a virtual machine, pass the host's "
            f"processor through; otherwise {OTHER_MODELS}"
        )
    # In a process of its own, as a library that does not fit the machine may crash.
    trial = subprocess.run(
        [sys.executable, "-P", "-c", "import xllamacpp"], capture_output=True, check=False
    )
    if trial.returncode:
        cause = (trial.stderr.decode(errors="replace").splitlines() or ["it crashed"])[-1]
        advice = _LIBRARY_ADVICE.get(sys.platform, OTHER_MODELS)
        raise ProviderError(f"the engine cannot start ({cause}). {advice}")


def memory_bytes() -> int | None:
    """All that this process may use, or None where that is unknown, as on Windows."""
    if sys.platform == "win32":
        return None
    limits = [*_limits("memory.max"), *_limits("memory/memory.limit_in_bytes")]
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *(numbers[0] for numbers in limits)])


def thread_limit() -> int:
    """The cores that CPU affinity and a container's quota leave, or 0 if they leave all."""
    if sys.platform != "linux":
        return 0
    older = zip(_limits("cpu/cpu.cfs_quota_us"), _limits("cpu/cpu.cfs_period_us"), strict=False)
    quotas = [*_limits("cpu.max"), *(quota + period for quota, period in older)]
    cores = [max(1, quota // period) for quota, period in quotas]
    allowed = min([len(os.sched_getaffinity(0)), *cores])
    return allowed if allowed < (os.cpu_count() or 0) else 0


def _has_avx2() -> bool:
    with suppress(OSError):
        return "avx2" in Path("/proc/cpuinfo").read_text().split()
    return True


def _limits(name: str) -> list[list[int]]:
    """The numbers in that file of each control group around this process that sets a limit."""
    own = Path()
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].partition("\n")[0])
    found = []
    for group in (own, *own.parents):
        with suppress(OSError, ValueError):  # it is absent, or says "max"
            numbers = [int(word) for word in (_CGROUPS / group / name).read_text().split()]
            if numbers and numbers[0] > 0:
                found.append(numbers)
    return found
