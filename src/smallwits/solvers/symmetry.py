"""A game's symmetries, as a table uses them to keep one image of each position."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from smallwits.core.game import Game, State
from smallwits.runtime.jit import jit


class BrokenSymmetryError(Exception):
    """It held in a sample, and fails somewhere else."""


@dataclass(frozen=True)
class Symmetry:
    game: Game
    moves: Tensor
    """[images, moves], as `Game.symmetries` gives them."""
    seen_from: Tensor
    """[images, images]: a position's image i is image `seen_from[j, i]` of its image j."""
    identity: int = 0

    @classmethod
    def none(cls, game: Game) -> Self:
        moves = torch.arange(game.num_moves, device="cpu")[None]
        return cls(game, moves, moves.new_zeros(1, 1))

    @classmethod
    def of(cls, game: Game, states: State) -> Self:
        """The game's own, if in these states they are sound and form a group; otherwise none."""
        images, moves = game.symmetries(states)
        opening = game.initial(1, "cpu")
        twice = game.symmetries(images.flatten(0, 1))[0].unflatten(0, images.shape[:2])
        # [j, k, i]: image k of image j is image i.
        same = (twice[:, :, :, None] == images[:, None, None]).all(4).all(0)
        unchanged = (images == states[:, None]).all(2).all(0)
        if (
            same.any(1).all()
            and unchanged.any()
            and (game.symmetries(opening)[0] == opening).all()
            and wrong_image(game, states) is None
        ):
            return cls(
                game, moves.long().contiguous(), same.byte().argmax(1), int(unchanged.nonzero()[0])
            )
        return cls.none(game)

    def __len__(self) -> int:
        return len(self.moves)

    def check(self, states: State) -> None:
        """A user's rule may be one-sided in a few positions. Tests hold our own games."""
        is_ours = type(self.game).__module__.startswith("smallwits.")
        if len(self) > 1 and not is_ours and wrong_image(self.game, states) is not None:
            raise BrokenSymmetryError

    def images(self, state: State) -> State:
        """[batch, images, width]"""
        return self.game.symmetries(state)[0] if len(self) > 1 else state[:, None]

    def canonical(self, state: State) -> tuple[State, Tensor]:
        """The image that stands for all, and which it is. Quicker than the game's, on a CPU."""
        least, which = _least(self.images(state).contiguous().numpy())
        return torch.from_numpy(least), torch.from_numpy(which)


def first_alike(images: State) -> Tensor:
    """[batch, images]: the first image that equals each. A symmetric position has repeats."""
    return torch.from_numpy(_first_alike(images.contiguous().numpy()))


def wrong_image(game: Game, states: State) -> int | None:
    """The first image that does not play as these states do."""
    (images, moves), legal = game.symmetries(states), game.legal_moves(states)
    rows, made = legal.nonzero().T
    after = game.step(states[rows], made)
    images_after, over = game.symmetries(after)[0], game.finished(after)
    players, outcomes = game.player(states), game.outcome(after)
    for index, originals in enumerate(moves):
        image, image_after = images[:, index].contiguous(), images_after[:, index].contiguous()
        if not (
            torch.equal(game.player(image), players)
            and torch.equal(game.legal_moves(image), legal[:, originals])
            and torch.equal(game.step(image[rows], originals.argsort()[made]), image_after)
            and torch.equal(game.finished(image_after), over)
            and (not over.any() or torch.equal(game.outcome(image_after[over]), outcomes[over]))
        ):
            return index
    return None


@jit(nogil=True, inline="always")
def _compare(images: NDArray[np.integer], row: int, one: int, other: int) -> int:
    for column in range(images.shape[2]):
        if images[row, one, column] != images[row, other, column]:
            return -1 if images[row, one, column] < images[row, other, column] else 1
    return 0


@jit(nogil=True)
def _least(images: NDArray[np.integer]) -> tuple[NDArray[np.integer], NDArray[np.int64]]:
    batch, count, width = images.shape
    least, which = np.empty((batch, width), images.dtype), np.zeros(batch, np.int64)
    for row in range(batch):
        for image in range(1, count):
            if _compare(images, row, image, which[row]) < 0:
                which[row] = image
        for column in range(width):
            least[row, column] = images[row, which[row], column]
    return least, which


@jit(nogil=True)
def _first_alike(images: NDArray[np.integer]) -> NDArray[np.int64]:
    first = np.zeros(images.shape[:2], np.int64)
    for row in range(images.shape[0]):
        for image in range(images.shape[1]):
            while _compare(images, row, image, first[row, image]):
                first[row, image] += 1
    return first
