"""Dark Hex on 3x3 cells, of the classical kind, and numbered as in OpenSpiel."""

import torch
from torch import Tensor

from smallwits.games.hex import Hex
from smallwits.games.phantom.rules import PhantomGame


class DarkHex(PhantomGame):
    def __init__(self) -> None:
        super().__init__(Hex(3))

    def marks(self, view: Tensor) -> Tensor:
        """Nine places for each cell. The middle three are for O's stone, nothing known, and X's."""
        return view[:, :, None] == torch.arange(-4, 5, dtype=view.dtype, device=view.device)
