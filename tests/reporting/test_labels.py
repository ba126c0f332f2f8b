from pathlib import Path

import pytest

from smallwits.core.errors import UserError
from smallwits.reporting.collect import FinishedRun
from smallwits.reporting.labels import checked_labels
from smallwits.reporting.summary import group_runs
from smallwits.reporting.tables import tables_of

USUAL = {"lr": "0.001", "bias": "true", "mirror": "true"}
CHANGES = {}, {"lr": "0.0001"}, {"bias": "false"}, {"mirror": "false", "lr": "1"}
GROUPS = group_runs([FinishedRun(Path(), 0, USUAL | change, {}, {}, {}) for change in CHANGES])


def test_keys_values_and_the_baseline_are_renamed_in_rows_and_caption():
    asked = {1e-4: "Slow", "lr": "step size", "mirror=false": "No mirror", "baseline": "Ours"}
    (table,) = tables_of(GROUPS, [], [], [], checked_labels(asked, GROUPS, []))
    rows = [row[0] for row in table.rows[1:]]
    assert rows == ["Ours", "Slow", "bias=false", "step size=1, No mirror"]
    assert "Unless named: step size=0.001, bias=true, mirror=true." in table.caption[0]


def test_a_value_that_two_keys_have_needs_its_key():
    with pytest.raises(UserError, match=r"names are bias\\=false, mirror\\=false, "):
        checked_labels({False: "Off"}, GROUPS, [])
