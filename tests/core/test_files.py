import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from llmcalc.core.files import replacing, write_text

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and devices")


def test_an_interrupted_write_leaves_the_old_file_and_no_draft():
    Path("a.txt").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(Path("a.txt")) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert (os.listdir(), Path("a.txt").read_text()) == (["a.txt"], "old")


def test_an_error_names_the_file_and_not_its_draft():
    with pytest.raises(FileNotFoundError) as raised:
        write_text(Path("missing/a.txt"), "new")
    assert raised.value.filename == str(Path("missing/a.txt"))


@posix
def test_a_file_keeps_its_mode_and_a_link_its_target():
    target, link = Path("a.txt"), Path("link.txt")
    target.write_text("old")
    target.chmod(0o640)
    link.symlink_to(target)
    write_text(link, ["new\n", "lines\n"])
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("new\nlines\n", 0o640)


@posix
def test_a_pipe_is_written_and_stays_a_pipe():
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write_text(Path("pipe"), "new")
        assert reader.read() == "new"
    assert Path("pipe").is_fifo()


@posix
def test_standard_output_that_is_a_file_is_added_to(capfd):
    os.write(1, b"before ")
    write_text(Path("/dev/stdout"), "new")
    os.write(1, b" after")
    assert capfd.readouterr().out == "before new after"


@posix
def test_a_write_that_runs_out_of_room_keeps_the_old_file():
    Path("chat.md").write_text("old")
    script = (
        "from llmcalc.core.files import write_text; import pathlib, resource;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20));"
        "write_text(pathlib.Path('chat.md'), 'x' * 100)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "File too large: 'chat.md'" in done.stderr
    assert (os.listdir(), Path("chat.md").read_text()) == (["chat.md"], "old")
