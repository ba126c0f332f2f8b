"""Plays a network in an ONNX file: one that smallwits exported, or any with a known encoding."""

from contextlib import suppress
from pathlib import Path

import torch
from torch import Tensor

from smallwits.agents.afterstate import afterstate_values
from smallwits.core.agent import Agent, argmax_mask, normalize
from smallwits.core.encoding import Encoding
from smallwits.core.errors import UserError, require_extra
from smallwits.core.game import Game, State, boards, title
from smallwits.outside.faults import AnswerError
from smallwits.outside.onnx_input import Layout, Planes, layouts
from smallwits.solvers.soundness import random_games

INPUTS, OUTPUT = ("board", "player"), "policy"
VERSION, TITLE, GAME = "smallwits.format_version", "smallwits.title", "smallwits.game"
"""The metadata keys of an exported file: its format, its game's title and its game's config."""
FORMAT_VERSION = 1
LOG_FATAL_ONLY = 4
TRIAL_GAMES = 100
EXPORT_SCORES = "export its score for each move, so that the best legal one can be taken"


class OnnxFile:
    def __init__(self, path: Path, contents: bytes | None = None) -> None:
        """Pass `contents` to open a model that has not been written to `path` yet."""
        require_extra("onnx", "an ONNX agent", "onnxruntime")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.log_severity_level, options.intra_op_num_threads = (
            LOG_FATAL_ONLY,
            torch.get_num_threads(),
        )
        try:
            self.session = onnxruntime.InferenceSession(
                contents or path, options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # onnxruntime's errors have no narrower common class.
            reason = str(error).strip().splitlines()[0].rpartition("failed:")[2]
            raise UserError(f"cannot load {path} ({reason:.200}); name an ONNX model") from None
        self.path, self.inputs = path, self.session.get_inputs()
        self._takes_batches = True
        self.metadata: dict[str, str] = self.session.get_modelmeta().custom_metadata_map
        if self.metadata.get(VERSION, "1") != str(FORMAT_VERSION):
            raise UserError(f"{path} is from a later smallwits; upgrade to open it")

    def agent(self, game: Game, encoding: Encoding | None, planes: Planes | None = None) -> Agent:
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
        found = layouts(self.path, self.inputs[0].shape, encoding, planes)
        agents = [_Encoded(self, encoding, layout) for layout in found]
        if len(agents) > 1:
            agents = [agent for agent in agents if agent.prefers_legal_moves()]
        if len(agents) != 1:
            raise UserError(
                f"the input of {self.path} could have its planes first or last;"
                " say which, with +encoding.planes=first or +encoding.planes=last"
            )
        return agents[0]

    def run(self, inputs: dict[str, Tensor]) -> Tensor:
        """The model's first output, as [batch, numbers]."""
        rows = len(next(iter(inputs.values())))
        if rows > 1 and self._takes_batches:
            # Many models declare a batch axis, but were exported for one position at a time.
            with suppress(Exception):
                if (outputs := self._first_output(inputs)).shape[:1] == (rows,):
                    return outputs.reshape(rows, -1)
            self._takes_batches = False
        singles = (
            {name: batch[row, None] for name, batch in inputs.items()} for row in range(rows)
        )
        return torch.cat([self._first_output(single).reshape(1, -1) for single in singles])

    def _first_output(self, inputs: dict[str, Tensor]) -> Tensor:
        arrays = {name: value.float().numpy() for name, value in inputs.items()}
        return torch.from_numpy(self.session.run(None, arrays)[0])


class _Exported(Agent):
    """A file that smallwits exported. It takes the board and the player, and gives the policy."""

    def __init__(self, file: OnnxFile, game: Game) -> None:
        self.file, self.game = file, game

    def policy(self, state: State) -> Tensor:
        given = boards(self.game, state), self.game.player(state)
        return self.file.run(dict(zip(INPUTS, given, strict=True)))


class _Encoded(Agent):
    """Any other file. It takes an encoding, and gives move scores, one move, or a value."""

    score_name = "score"

    def __init__(self, file: OnnxFile, encoding: Encoding, layout: Layout) -> None:
        self.file, self.encoding, self.game, self.layout = file, encoding, encoding.game, layout
        output = self._network(self.game.initial(1, "cpu"))
        if output.shape[1] not in (1, self.game.num_moves):
            raise UserError(
                f"{file.path} gives {output.shape[1]} numbers; give a model with one for each of"
                f" the {self.game.num_moves} moves, or one move, or one value"
            )
        self.gives_move = output.shape[1] == 1 and not output.is_floating_point()
        self.gives_value = output.shape[1] == 1 and output.is_floating_point()

    def scores(self, state: State) -> Tensor:
        legal = self.game.legal_moves(state)
        if self.gives_value:
            scores = afterstate_values(self.game, self._value, state)
        else:
            scores = self.encoding.from_shown(self._by_move(state), state)
        if scores[legal].isnan().any():
            raise AnswerError("gave NaN", "check that its training did not diverge")
        if self.gives_move and scores[legal].sum() < len(state):
            move = int(self._network(state[:1]))
            raise AnswerError(f"made the illegal move {move}", EXPORT_SCORES)
        return scores

    def policy(self, state: State) -> Tensor:
        return normalize(argmax_mask(self.scores(state), self.game.legal_moves(state)))

    def prefers_legal_moves(self) -> bool:
        """Whether the top move is always legal in random games, as a test of the input layout."""
        if self.gives_value:
            return False
        state = torch.cat([*random_games(self.game, TRIAL_GAMES)])
        state = state[~self.game.finished(state)]
        scores = self.encoding.from_shown(self._by_move(state), state)
        is_top = scores == scores.amax(1, keepdim=True)
        return not (is_top & ~self.game.legal_moves(state)).any()

    def _by_move(self, state: State) -> Tensor:
        """[batch, moves]: the network's scores, or a one-hot row if it gives a move."""
        output = self._network(state)
        return (output == torch.arange(self.game.num_moves) if self.gives_move else output).double()

    def _value(self, state: State) -> Tensor:
        """The value for X. A won game gets infinity, since the network's scale is unknown."""
        predicted = self._network(state)[:, 0] * self.encoding.side(state)
        outcome = self.game.outcome(state)
        ended = outcome.where(outcome == 0, outcome * torch.inf)
        return ended.where(self.game.finished(state), predicted)

    def _network(self, state: State) -> Tensor:
        features = self.layout(self.encoding(state))
        try:
            return self.file.run({self.file.inputs[0].name: features})
        except Exception as error:
            raise UserError(
                f"{self.file.path} cannot be run on floats of shape {[1, *features.shape[1:]]}"
                f" ({' '.join(str(error).split()):.200}); export it again with such an input"
            ) from error
