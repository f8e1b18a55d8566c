import errno
import signal
import subprocess
import sys

import pytest

from bagwise.files import replacing, write_text

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs modes, signals and limits")


def test_a_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "model"
    path.write_text("old")
    with pytest.raises(OSError, match="full"), replacing(path) as scratch:
        scratch.write_text("half of the n")
        raise OSError("full")
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


@posix
@pytest.mark.parametrize("mode", [0o600, 0o664, 0o444])
def test_saving_over_a_file_keeps_its_mode_and_is_private_meanwhile(mode, tmp_path):
    path = tmp_path / "model"
    path.touch()
    path.chmod(mode)
    with replacing(path) as scratch:
        scratch.write_text("new")
        assert scratch.stat().st_mode & 0o077 == 0
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", mode)


@posix
def test_a_write_that_finds_no_room_names_the_file(tmp_path):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="scores") as caught:
        try:
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
            write_text(tmp_path / "scores", "x" * 1000)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (caught.value.errno, list(tmp_path.iterdir())) == (errno.EFBIG, [])


SLOW_SAVE = """
import time
from bagwise.cli import main
from bagwise.files import replacing

def save(prog_name):
    with replacing("model") as scratch:
        scratch.write_text("half")
        print(flush=True)
        time.sleep(60)

main.cli = save
main.main()
"""


@posix
def test_ctrl_c_during_a_save_leaves_nothing(tmp_path):
    command = [
        sys.executable,
        "-c",
        "import signal as s; s.signal(2, s.default_int_handler)" + SLOW_SAVE,
    ]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        assert len(list(tmp_path.iterdir())) == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert list(tmp_path.iterdir()) == []
