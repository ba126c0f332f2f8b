"""A network in an ONNX file: one that we exported, or anyone's, given its encoding."""

from math import prod
from pathlib import Path

import torch
from torch import Tensor

from smallwits.agents.afterstate import afterstate_values
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.encoding import Encoding
from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import Game, State, boards, title

INPUTS, OUTPUT = ("board", "player"), "policy"
VERSION, TITLE, GAME = "smallwits.format_version", "smallwits.title", "smallwits.game"
"""An exported file's metadata. The last two are its game's title and config."""
FORMAT_VERSION = 1
QUIET = 4


class OnnxFile:
    def __init__(self, path: Path, contents: bytes | None = None) -> None:
        """`contents` are those of a file that is yet to be written."""
        require_extra("onnx", "an ONNX agent", "onnxruntime")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = QUIET, torch.get_num_threads()
        try:
            self.session = onnxruntime.InferenceSession(
                contents or path, options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # Its errors share no other class.
            reason = str(error).strip().splitlines()[0].rpartition("failed:")[2]
            raise UserError(f"cannot load {path} ({reason:.200}); name an ONNX model") from None
        self.path, self.inputs = path, self.session.get_inputs()
        self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        if self.metadata.get(VERSION, "1") != str(FORMAT_VERSION):
            raise UserError(f"{path} is from a later smallwits; upgrade to open it")

    def agent(self, game: Game, encoding: Encoding | None) -> Agent:
        if (plays := self.metadata.get(TITLE, title(game))) != title(game):
            raise UserError(f"{self.path} plays {plays}, not {title(game)}; name its game")
        if {given.name for given in self.inputs} == set(INPUTS):
            return _Exported(self, game)
        if encoding is None:
            raise UserError(
                f"{self.path} does not take `board` and `player`;"
                " say what it takes, as in encoding=signed or encoding=onehot"
            )
        if len(self.inputs) != 1:
            raise UserError(f"{self.path} has {len(self.inputs)} inputs; give a model with one")
        if len(self.inputs[0].shape) < 2:
            raise UserError(f"{self.path} has no batch axis; export it with an input of [1, width]")
        if (width := prod(n for n in self.inputs[0].shape if isinstance(n, int))) % encoding.width:
            raise UserError(
                f"{self.path} takes {width} numbers, and that encoding gives {encoding.width};"
                " choose the encoding and the game that it was trained with"
            )
        return _Encoded(self, encoding)

    def run(self, inputs: dict[str, Tensor]) -> Tensor:
        """Its first output: [batch, numbers]."""
        rows = len(next(iter(inputs.values())))
        if rows > 1 and self.inputs[0].shape[0] == 1:  # It was exported for one position.
            ones = ({k: v[row, None] for k, v in inputs.items()} for row in range(rows))
            return torch.cat([self.run(one) for one in ones])
        arrays = {name: value.float().numpy() for name, value in inputs.items()}
        return torch.from_numpy(self.session.run(None, arrays)[0]).reshape(rows, -1)


class _Exported(Agent):
    def __init__(self, file: OnnxFile, game: Game) -> None:
        self.file, self.game = file, game

    def policy(self, state: State) -> Tensor:
        given = boards(self.game, state), self.game.player(state)
        return self.file.run(dict(zip(INPUTS, given, strict=True)))


class _Encoded(Agent):
    """The network scores each move; or, with one output, it values the position after each."""

    score_name = "score"

    def __init__(self, file: OnnxFile, encoding: Encoding) -> None:
        self.file, self.encoding, self.game = file, encoding, encoding.game
        self.outputs = self._network(self.game.initial(1, "cpu")).shape[1]
        if self.outputs not in (1, self.game.num_moves):
            raise UserError(
                f"{file.path} gives {self.outputs} numbers;"
                f" give a model with one for each of the {self.game.num_moves} moves, or one value"
            )

    def scores(self, state: State) -> Tensor:
        if self.outputs == 1:
            return afterstate_values(self.game, self._value, state)
        return self.encoding.from_shown(self._network(state), state)

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))

    def _value(self, state: State) -> Tensor:
        """For X. It may not know finished games, and its scale is its own, so a win tops it."""
        predicted = self._network(state)[:, 0] * self.encoding.side(state)
        ended = (self.game.outcome(state) * torch.inf).nan_to_num()
        return ended.where(self.game.finished(state), predicted)

    def _network(self, state: State) -> Tensor:
        (given,) = self.file.inputs
        shape = [size if isinstance(size, int) else -1 for size in given.shape[1:]]
        features, board = self.encoding(state), [*boards(self.game, state).shape[1:]]
        try:
            if len(shape) == 3 and shape[1:] == board:  # Planes first, as convolutions take them.
                features = features.view(len(state), *board, -1).movedim(3, 1)
            return self.file.run({given.name: features.reshape(len(state), *shape)})
        except Exception as error:
            raise UserError(
                f"{self.file.path} cannot be run on floats of shape [batch, {self.encoding.width}]"
                f" ({' '.join(str(error).split()):.200}); export it again with such an input"
            ) from error
