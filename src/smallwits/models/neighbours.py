"""k nearest neighbours."""

from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field
from torch import Tensor

from smallwits.core.errors import UserError

MAX_ROWS = 200_000
DISTANCES_AT_ONCE = 2**24


@dataclass(frozen=True)
class NearestNeighbours:
    k: Annotated[int, Field(ge=1, le=1000)]

    def predict(self, features: Tensor, targets: Tensor, queries: Tensor) -> Tensor:
        """The mean target of each query's k nearest rows. Ties go to the earlier row."""
        if len(features) > MAX_ROWS:
            raise UserError(f"model=knn takes up to {MAX_ROWS:,} rows; use fewer, or a network")
        norms, means = features.square().sum(1), []
        for chunk in queries.split(max(DISTANCES_AT_ONCE // len(features), 1)):
            # Squared distances, less the query's own norm, which does not affect their order.
            distances = torch.addmm(norms, chunk, features.T, alpha=-2)
            total = torch.zeros(len(chunk), targets.shape[1], device=targets.device)
            for _ in range(k := min(self.k, len(features))):
                nearest = distances.argmin(1, keepdim=True)
                distances.scatter_(1, nearest, torch.inf)
                total += targets[nearest[:, 0]]
            means.append(total / k)
        return torch.cat(means)
