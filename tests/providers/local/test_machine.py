import os
import sys
from pathlib import Path

import pytest

from llmcalc.core.errors import ProviderError
from llmcalc.providers.local import machine
from llmcalc.providers.local.install.download import model_file

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")


@pytest.fixture
def limits(monkeypatch, tmp_path):
    """A machine of 64 cores, and a function that writes a control group's file."""
    monkeypatch.setattr(machine, "_CGROUPS", tmp_path)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(64)))

    def write(files):
        for name, text in files.items():
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)

    return write


@pytest.mark.parametrize(
    ("files", "threads"),
    [
        ({}, 0),
        ({"cpu.max": "max 100000"}, 0),
        ({"cpu.max": "250000 100000"}, 2),
        ({"cpu.max": "50000 100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "400000", "cpu/cpu.cfs_period_us": "100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 0),
    ],
)
def test_a_container_s_quota_limits_the_threads(limits, files, threads):
    limits(files)
    assert machine.thread_limit() == threads


def test_affinity_limits_the_threads(limits, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {4, 5, 6})
    assert machine.thread_limit() == 3


def test_a_container_s_limit_is_the_memory(limits):
    limits({"memory.max": "1000000"})
    assert machine.memory_bytes() == 1_000_000


def test_a_missing_library_is_named_before_anything_is_fetched(monkeypatch, tmp_path):
    Path("xllamacpp.py").write_text("raise ImportError('libgomp.so.1: cannot open shared object')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(ProviderError, match=r"libgomp\.so\.1.*apt install libgomp1"):
        model_file("maker/tiny", print, None)


def test_a_processor_without_avx2_is_named(monkeypatch):
    monkeypatch.setattr(machine.platform, "machine", lambda: "x86_64")
    monkeypatch.setattr(machine, "_has_avx2", lambda: False)
    with pytest.raises(ProviderError, match="AVX2"):
        machine.check_engine()
