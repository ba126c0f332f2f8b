"""An agent's policy as an ONNX graph, traced through its game's rules and its encoding."""

import logging
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import onnx
import torch
from onnx import TensorProto, helper
from onnxscript import optimizer
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

from smallwits.core.agent import Agent
from smallwits.core.game import boards
from smallwits.outside.onnx_file import INPUTS, OUTPUT

OPSET = 18
STAND_INS: dict[object, Callable[..., Tensor]] = {
    Tensor.__rshift__: torch.bitwise_right_shift,  # The exporter lacks it.
    # onnxruntime's own reach 1 at another point than torch's, and so make other moves tie.
    Tensor.sigmoid: lambda raw: 1 / (1 + (-raw).exp()),
    Tensor.tanh: lambda raw: raw.double().tanh().to(raw.dtype),
}


def traced(agent: Agent) -> onnx.ModelProto:
    """A trace fixes the `len` of a batch. So it traces one position, and scans the batch."""
    game, policy = agent.game, _Policy(agent).eval()
    opening = game.initial(1, "cpu")
    example = boards(game, opening)[0].float(), game.player(opening)[0].float()
    agent.policy(opening)  # What it caches must be real, and not a part of the trace.
    with torch.no_grad(), _quiet():
        program = torch.onnx.export(
            torch.export.export(policy, example), opset_version=OPSET, optimize=False, verbose=False
        )
        assert program
        optimizer.fold_constants(program.model)  # The other passes take minutes over Hex.
        optimizer.remove_unused_nodes(program.model)
    model = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # Stack traces, with the user's own paths.
    model.graph.CopyFrom(_scanned(model.graph, [*example[0].shape], game.num_moves))
    return model


class _Policy(nn.Module):
    def __init__(self, agent: Agent) -> None:
        super().__init__()
        self.agent = agent

    def forward(self, cells: Tensor, mover: Tensor) -> Tensor:
        with _Portable():
            state = self.agent.game.from_cells(cells.reshape(1, -1).long(), mover[None].long())
            return self.agent.policy(state)[0].float()


class _Portable(TorchFunctionMode):
    """Swaps in the stand-ins, and widens int8, for which onnxruntime lacks most operators."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        def wide(argument: object) -> object:
            return torch.long if argument is torch.int8 else argument

        func = STAND_INS.get(func, func)
        return func(*map(wide, args), **{key: wide(v) for key, v in (kwargs or {}).items()})


def _scanned(one: onnx.GraphProto, board: list[int], moves: int) -> onnx.GraphProto:
    def batch(name: str, shape: list[int]) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])

    scan = helper.make_node("Scan", INPUTS, [OUTPUT], body=one, num_scan_inputs=len(INPUTS))
    inputs = [*map(batch, INPUTS, [board, []])]
    return helper.make_graph([scan], "agent", inputs, [batch(OUTPUT, [moves])])


@contextmanager
def _quiet() -> Iterator[None]:
    """The exporter speaks of torchvision, and of its own future."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
