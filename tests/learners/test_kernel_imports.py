"""Editing a learner or a model must not recompile anything.

A kernel's cache is keyed by every file that its own file imports, so none of those may be one.
"""

from importlib import import_module
from pathlib import Path

import pytest
from torch import nn

import smallwits
from smallwits.runtime.jit import imported_modules

PACKAGE = Path(smallwits.__file__).parent
KERNEL_MODULES = sorted(
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in PACKAGE.rglob("*.py")
    if "from smallwits.runtime.jit import jit" in path.read_text(encoding="utf-8")
)


def defines_a_learner_or_a_model(module):
    classes = (it for it in vars(import_module(module)).values() if isinstance(it, type))
    own = [cls for cls in classes if cls.__module__ == module]
    is_part = any(issubclass(cls, smallwits.Learner | nn.Module) for cls in own)
    return is_part and module != "smallwits.core.learner"  # That is only the interface.


def test_the_kernels_are_found():
    assert "smallwits.learners.td.one_by_one" in KERNEL_MODULES
    assert defines_a_learner_or_a_model("smallwits.learners.rounds")
    assert defines_a_learner_or_a_model("smallwits.models.mlp")


@pytest.mark.parametrize("module", KERNEL_MODULES)
def test_a_kernel_imports_no_learner_model_or_loss(module):
    import_module(module)
    imported = imported_modules(module)
    assert not [name for name in imported if defines_a_learner_or_a_model(name)]
    assert "smallwits.optim.losses" not in imported
