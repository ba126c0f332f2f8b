"""An exact equilibrium, by the sequence form's linear program (Koller et al., 1996)."""

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from smallwits.solvers.extensive.graph import Floats
from smallwits.solvers.extensive.sequence_form import MatrixForm, Treeplex


def equilibrium_plans(form: MatrixForm, unit: float) -> dict[int, Floats] | None:
    """A plan for each seat, or None if the solver gives up.

    The variables are X's plan, and then a value for the whole game and for each of O's information
    states. O's plan is the dual solution. `unit` is a typical pay-off.
    """
    own, other = (_flow(form.treeplexes[sign]) for sign in (1, -1))
    sequences, values = own.shape[1], other.shape[0]
    scale = 10 ** np.floor(np.log10(unit))  # The solver's tolerances suit pay-offs of about 1.
    found = linprog(
        -np.eye(1, sequences + values, sequences)[0],
        A_ub=sparse.hstack([form.payoffs[-1] / scale, other.T]),
        b_ub=np.zeros(other.shape[1]),
        A_eq=sparse.hstack([own, sparse.csr_array((own.shape[0], values))]),
        b_eq=np.eye(1, own.shape[0])[0],
        bounds=[(0, None)] * sequences + [(None, None)] * values,
    )
    return {1: found.x[:sequences], -1: -found.ineqlin.marginals} if found.success else None


def _flow(treeplex: Treeplex) -> sparse.csr_array:
    """A plan times this is 1 and then zeros: each state's sequences sum to their parent's."""
    sequences, rows = treeplex.first[-1], 1 + np.arange(len(treeplex.parents))
    holding = np.append(0, rows.repeat(np.diff(treeplex.first)))
    entries = np.append(np.ones(sequences), -np.ones(len(rows)))
    places = np.append(holding, rows), np.append(np.arange(sequences), treeplex.parents)
    return sparse.csr_array((entries, places))
