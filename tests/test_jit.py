import subprocess
import sys

CALLEE = "from smallwits.jit import jit\n@jit()\ndef number(): return {}"
CALLER = """from smallwits.jit import jit
from kit.left.callee import number
@jit()
def twice(): return 2 * number()"""


def test_an_edit_to_a_callee_in_a_sibling_folder_is_compiled(tmp_path):
    for folder in ("kit", "kit/left", "kit/right"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "__init__.py").touch()
    (tmp_path / "kit/right/caller.py").write_text(CALLER)
    for number in (1, 10):
        (tmp_path / "kit/left/callee.py").write_text(CALLEE.format(number))
        script = "from kit.right.caller import twice; print(twice())"
        printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path)
        assert int(printed) == 2 * number
