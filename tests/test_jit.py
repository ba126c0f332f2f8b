import os
import subprocess
import sys

import pytest

CALLEE = "from smallwits.runtime.jit import jit\n@jit()\ndef number(): return {}"
CALLER = """from smallwits.runtime.jit import jit
from kit.left.callee import number
@jit()
def twice(): return 2 * number()"""


@pytest.fixture
def twice(tmp_path):
    """Writes a package whose callee gives a number, and calls it from a sibling folder."""
    for folder in ("kit", "kit/left", "kit/right", "home"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "__init__.py").touch()
    (tmp_path / "kit/right/caller.py").write_text(CALLER)

    def run(number):
        (tmp_path / "kit/left/callee.py").write_text(CALLEE.format(number))
        script = "from kit.right.caller import twice; print(twice(), len(twice.stats.cache_hits))"
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / "home/cache")}
        environment.pop("NUMBA_CACHE_DIR", None)
        printed = subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=environment
        )
        result, hits = map(int, printed.split())
        return result, "cached" if hits else "compiled"

    return run


def block(tmp_path, *folders):
    """A file in a folder's place stops even root from writing there."""
    for folder in folders:
        (tmp_path / folder).touch()


@pytest.mark.parametrize("install", ["writable", "read-only"])
@pytest.mark.slow
def test_an_edit_to_a_callee_in_a_sibling_folder_is_compiled(twice, tmp_path, install):
    if install == "read-only":
        block(tmp_path, "kit/left/__pycache__", "kit/right/__pycache__")
    assert [twice(1), twice(1), twice(10)] == [(2, "compiled"), (2, "cached"), (20, "compiled")]


def test_an_edit_to_a_file_that_the_kernel_does_not_import_compiles_nothing(twice, tmp_path):
    twice(1)
    (tmp_path / "kit/right/model.py").write_text("WIDTH = 3")
    assert twice(1) == (2, "cached")


def test_it_runs_with_nowhere_to_write(twice, tmp_path):
    block(tmp_path, "kit/left/__pycache__", "kit/right/__pycache__", "home/cache")
    assert twice(1) == (2, "compiled")


@pytest.mark.parametrize(("suffix", "kept"), [("nbc", 100), ("nbi", 0)])
@pytest.mark.slow
def test_a_damaged_cache_is_made_again(twice, tmp_path, suffix, kept):
    twice(1)
    for file in tmp_path.rglob(f"*.{suffix}"):
        file.write_bytes(file.read_bytes()[:kept])
    assert [twice(1), twice(1)] == [(2, "compiled"), (2, "cached")]


@pytest.mark.slow
def test_an_index_saved_without_its_code_never_points_at_older_code(twice, tmp_path):
    twice(1)
    older = {file: file.read_bytes() for file in tmp_path.rglob("*.nbc")}
    twice(10)
    for file in list(tmp_path.rglob("*.nbc")):
        file.unlink()
    for file, code in older.items():
        file.write_bytes(code)
    assert twice(10) == (20, "compiled")
