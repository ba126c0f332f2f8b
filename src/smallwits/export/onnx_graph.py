"""Traces an agent's policy into an ONNX graph, including the game's rules and the encoding."""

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
REPLACEMENTS: dict[object, Callable[..., Tensor]] = {
    Tensor.__rshift__: torch.bitwise_right_shift,  # The ONNX exporter does not support >>.
    # onnxruntime's sigmoid and tanh round to exactly 1 at other inputs than PyTorch's do, which
    # would change which moves tie.
    Tensor.sigmoid: lambda raw: 1 / (1 + (-raw).exp()),
    Tensor.tanh: lambda raw: raw.double().tanh().to(raw.dtype),
}


def traced(agent: Agent) -> onnx.ModelProto:
    """Builds the ONNX model.

    Tracing would fix the batch size, so one position is traced, and a Scan node loops over the
    batch.
    """
    game, policy = agent.game, _Policy(agent).eval()
    opening = game.initial(1, "cpu")
    example = boards(game, opening)[0].float(), game.player(opening)[0].float()
    # Call the policy once first, so that cached tensors are real and not the tracer's fakes.
    agent.policy(opening)
    with torch.no_grad(), _quiet():
        program = torch.onnx.export(
            torch.export.export(policy, example), opset_version=OPSET, optimize=False, verbose=False
        )
        assert program
        # Run only these two passes. The full optimizer takes minutes on Hex.
        optimizer.fold_constants(program.model)
        optimizer.remove_unused_nodes(program.model)
    model = program.model_proto
    for node in model.graph.node:
        # The metadata holds stack traces, which would reveal the user's file paths.
        del node.metadata_props[:]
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
    """While tracing, applies REPLACEMENTS and turns int8 into int64, because onnxruntime lacks most
    int8 operators.
    """

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        def wide(argument: object) -> object:
            return torch.long if argument is torch.int8 else argument

        func = REPLACEMENTS.get(func, func)
        return func(*map(wide, args), **{key: wide(v) for key, v in (kwargs or {}).items()})


def _scanned(one: onnx.GraphProto, board: list[int], moves: int) -> onnx.GraphProto:
    def batch(name: str, shape: list[int]) -> onnx.ValueInfoProto:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", *shape])

    scan = helper.make_node("Scan", INPUTS, [OUTPUT], body=one, num_scan_inputs=len(INPUTS))
    inputs = [*map(batch, INPUTS, [board, []])]
    return helper.make_graph([scan], "agent", inputs, [batch(OUTPUT, [moves])])


@contextmanager
def _quiet() -> Iterator[None]:
    """Hides the exporter's irrelevant messages about torchvision and its own deprecations."""
    before = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(before)
