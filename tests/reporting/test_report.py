import codecs
import csv
import json
import re
import shutil

import pytest
from PIL import Image
from scipy import stats

import smallwits
from smallwits.evaluation.intervals import Estimate
from smallwits.reporting.cells import figures
from smallwits.reporting.collect import collect
from smallwits.reporting.milestones import milestones
from smallwits.training.history import read_curves
from tests.runs import curves


@pytest.fixture(scope="module")
def finished_sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    jobs = [(optimizer, seed) for optimizer in ("amsgrad", "sgd") for seed in range(3)]
    for job, (optimizer, seed) in enumerate(jobs):
        settings = f"optimizer={optimizer}", f"seed={seed}", "games=1000", "audit_every=500"
        smallwits.train(*settings, folder=folder / str(job))
    return folder


@pytest.fixture
def sweep(finished_sweep, tmp_path):
    return shutil.copytree(finished_sweep, tmp_path / "my sweep")


def table(sweep):
    with (sweep / "report/table.csv").open() as file:
        return list(csv.DictReader(file))


def test_it_finds_what_varied_and_gives_students_intervals(cli, sweep):
    out = cli("report", "runs=my sweep").out
    row = next(
        r for r in table(sweep) if (r["optimizer"], r["figure"]) == ("sgd", "audit/mistakes")
    )
    # The learning rate follows from the optimizer, so it gets no column.
    assert list(row) == ["optimizer", "figure", "runs", "mean", "low", "high"]
    mistakes = [
        json.loads((sweep / j / "result.json").read_text())["audit/mistakes"] for j in "345"
    ]
    low, high = stats.ttest_1samp(mistakes, 0).confidence_interval()
    assert [float(row[k]) for k in ("runs", "low", "high")] == pytest.approx([3, low, high])
    cell = f"{sum(mistakes) / 3:,.0f} ({low:,.0f} to {high:,.0f})"
    assert cell in out
    assert (
        f"| optimizer=sgd | 3 | 0 of 3 (0% to 56%) | {cell} |"
        in (sweep / "report/table.md").read_text()
    )
    for name in ("curves", "finals"):
        assert len(Image.open(sweep / f"report/{name}.png").getcolors(10**6)) > 50


def test_runs_that_cannot_be_counted_are_named(cli, sweep):
    (sweep / "0/result.json").unlink()
    (sweep / "1/result.json").write_text("{")
    shutil.copytree(sweep / "5", sweep / "6")
    (sweep / "multirun.yaml").write_text(
        "hydra: {sweep: {subdir: '${hydra.job.num}'}, overrides: {task: ['s=range(4)', 'a=1,2']}}"
    )
    out = cli("report", "runs=my sweep").out
    for words in (
        "0: unfinished",
        "1: its result.json",
        "6: it repeats my sweep/5",
        "7: never started",
    ):
        assert f"my sweep/{words}" in out
        assert f"my sweep/{words}" in (sweep / "report/table.md").read_text()
    alone = next(
        row
        for row in table(sweep)
        if row["optimizer"] == "amsgrad" and row["figure"] == "audit/mistakes"
    )
    assert (alone["runs"], alone["low"]) == ("1", "")


def test_one_seed_with_its_added_keys_in_another_order_is_counted_once(cli):
    keys = ["+optimizer.eps=1e-7", "+optimizer.maximize=false"]
    for job, order in enumerate([keys, keys[::-1]]):
        assert cli("train", "games=1", *order, f"hydra.run.dir=runs/{job}").code == 0
    out = cli("report", "runs=runs", "formats=[png]").out
    assert re.search(r"^all runs +1 +no ", out, re.M)
    assert "runs/1: it repeats runs/0" in out


def test_nor_does_the_order_of_nested_keys_make_another_setting(tmp_path):
    result = {"format_version": 2, "opponent": "random", "seed": 0}
    for job, encoding in enumerate([{"a": 1, "b": 2}, {"b": 2, "a": 1}, {"b": 1, "a": 2}]):
        (tmp_path / str(job)).mkdir()
        (tmp_path / f"{job}/result.json").write_text(json.dumps(result | {"encoding": encoding}))
    runs, _ = collect([tmp_path], needs_history=False)
    assert [run.folder.name for run in runs] == ["0", "2"]


def test_a_users_text_stays_text(cli, sweep):
    for job in "345":
        config = sweep / job / "config.yaml"
        config.write_text(config.read_text().replace("optimizer: sgd", "optimizer: '=A1|<b>$\\x$'"))
    assert cli("report", "runs=my sweep").code == 0
    assert {row["optimizer"] for row in table(sweep)} == {"amsgrad", "'=A1|<b>$\\x$"}
    assert r"=A1\|\<b\>\$\\x\$ |" in (sweep / "report/table.md").read_text()


def test_labels_reach_every_table_and_picture_and_no_csv_file(cli, sweep):
    def written(*labels):
        code, out, err = cli("report", "runs=my sweep", "formats=[svg]", *labels)
        assert code == 0, err
        return {"text": out} | {path.name: path.read_text() for path in sweep.glob("report/*")}

    plain = written()
    own = written("labels={sgd: _Plain, optimizer: method, audit/mistakes: Wrong moves}")
    for name in ("text", "table.md", "table.tex", "curves.svg", "finals.svg"):
        assert all(label in own[name] for label in ("_Plain", "method=amsgrad", "Wrong moves"))
        assert not re.search("optimizer=(sgd|amsgrad)(?! sets)|mistakes", own[name]), name
    assert [own[name] for name in own if ".csv" in name] == [plain[n] for n in own if ".csv" in n]


def test_two_settings_that_changed_together_are_both_named(cli):
    for job, settings in enumerate([[], ["model.beads=3", "learner.tie=3"]]):
        cli("train", "model=matchbox", "games=1", *settings, f"hydra.run.dir=runs/{job}")
    assert "model.beads=3 learner.tie=3 " in cli("report", "runs=runs").out


@pytest.mark.slow
def test_a_sweep_of_matches_can_be_repeated_and_is_reported_too(cli):
    sweep = [
        "agent=random",
        "best_move=true,false",
        "seed=0,1",
        "games=20",
        "hydra.sweep.dir=matches",
    ]
    cli("evaluate", "-m", *sweep)
    assert cli("evaluate", "-m", *sweep).out.count("Already finished") == 4
    assert "best_move=false   2" in cli("report", "runs=matches").out


def test_curves_are_those_that_tensorboard_reads(sweep):
    ours = read_curves(sweep / "0")
    assert (
        ours.keys() - {"train/seconds", "audit/positions", "audit/game_value"}
        == curves(sweep / "0").keys()
    )
    for tag, points in curves(sweep / "0").items():
        assert ours[tag] == pytest.approx(dict(points))


@pytest.mark.parametrize("kept", [0, 0.3, 0.9])
@pytest.mark.parametrize("file", ["history.jsonl", "events.*"])
@pytest.mark.slow
def test_a_damaged_history_is_named_and_never_read_as_a_result(cli, sweep, file, kept):
    # With no history.jsonl, the curves are read from the TensorBoard events.
    if file == "events.*":
        (sweep / "0/history.jsonl").unlink()
    path = max((sweep / "0").glob(file))  # The settings' event file sorts before the curves'.
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size * 0.7)])
    out = cli("report", "runs=my sweep", "metrics=[first/unbeatable]", "formats=[png]").out
    assert "my sweep/0: its history is damaged" in out
    assert "optimizer=amsgrad   2" in out
    out = cli("report", "runs=my sweep", "formats=[png]").out
    assert "only the run's final figures count" in out
    assert "optimizer=amsgrad   3" in out


def test_an_interval_stays_within_what_its_metric_can_be(cli, sweep):
    for job, share in zip("012", (0.01, 0.5, 0.99), strict=True):
        result = json.loads((sweep / job / "result.json").read_text())
        result |= dict.fromkeys(["audit/exploitability_x", "train/seconds"], share)
        (sweep / job / "result.json").write_text(json.dumps(result))
    cli("report", "runs=my sweep")
    ends = {r["figure"]: (r["low"], r["high"]) for r in table(sweep) if r["optimizer"] == "amsgrad"}
    assert ends["audit/exploitability_x"] == ("0", "1")
    assert ends["train/seconds"][0] == "0"
    assert float(ends["train/seconds"][1]) > 1


def test_accents_get_the_mark_that_excel_needs(cli, sweep):
    config = sweep / "5/config.yaml"
    config.write_text(config.read_text().replace("optimizer: sgd", "optimizer: é"), "utf-8")
    cli("report", "runs=my sweep")
    assert (sweep / "report/table.csv").read_bytes().startswith(codecs.BOM_UTF8)


def test_milestones():
    x, o = dict(enumerate([1, 0, 0, 0, 0, 0, 0])), dict(enumerate([1, 1, 0, 0.5, 0, 0.5, 0.5]))
    found = milestones({"audit/exploitability_x": x, "audit/exploitability_o": o})
    assert (found["first/safe_as_x"], found["lapses/safe_as_x"]) == (1, 0)
    assert (found["first/unbeatable"], found["lapses/unbeatable"]) == (2, 0.75)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "runs=FOLDER"),
        (["runs=nowhere"], "there is no folder nowhere"),
        (["runs=empty"], "no finished run in empty"),
        (["runs=my sweep", "metrics=[audit/mistake]"], "did you mean audit/mistakes?"),
        (["runs=my sweep", "curve=train/los"], "did you mean train/loss?"),
        (["runs=my sweep", "baseline=game=tictactoe"], "a key that varies"),
        (["runs=my sweep", "baseline=optimizer=adam"], "such as 'optimizer=amsgrad'"),
        (["runs=my sweep", "labels={sdg: SGD}"], "the nearest names are sgd, "),
        (["runs=my sweep", r"labels={optimizer\=adam: Adam}"], r" optimizer\=amsgrad, "),
        (["runs=my sweep", "labels={train/loss: Loss}"], "'train/loss' does not name"),
        (["runs=my sweep", "labels=SGD"], "labels=SGD is not valid"),
    ],
)
def test_bad_input_gets_one_line(refusal, sweep, tmp_path, arguments, words):
    (tmp_path / "empty").mkdir()
    assert words in refusal("report", *arguments)


def test_it_compares_and_writes_a_row_per_seed_and_pictures_for_print(cli, sweep):
    keys = "baseline=optimizer=sgd", "against=seconds", "metrics=[audit/mistakes,seconds/perfect]"
    out = cli("report", "runs=my sweep", *keys).out
    assert re.search(r"^optimizer=sgd +3 .* never$", out, re.M)
    assert re.search(r"^optimizer=amsgrad +optimizer=sgd +audit/mistakes +3 +[+-]\d", out, re.M)
    with (sweep / "report/seeds.csv").open() as file:
        rows = list(csv.DictReader(file))
    for job, row in enumerate(rows):
        result = json.loads((sweep / f"{job}/result.json").read_text())
        for tag, source in (
            ("seed", "seed"),
            ("audit/mistakes",) * 2,
            ("seconds/perfect", "train/seconds"),
        ):
            assert float(row[tag]) == result[source]
    assert len(rows) == 6
    assert ">seconds of training<" in (sweep / "report/curves.svg").read_text()
    assert (sweep / "report/finals.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "command",
    [
        "evaluate game=connect4 game.rows=2 game.columns=4,5 agent=random games=2",
        "train game=hexapawn games=1 optimizer._target_=torch.optim.Adam,torch.optim.AdamW",
    ],
)
def test_a_games_options_and_a_parts_class_tell_settings_apart(cli, command):
    assert cli(*command.split(), "-m", "hydra.sweep.dir=sweep").code == 0
    out = cli("report", "runs=sweep", "formats=[png]").out
    assert "Not counted" not in out
    assert "game.columns=5" in out or "_target_=torch.optim.AdamW" in out


def test_a_narrow_interval_gets_the_digits_that_show_it():
    assert figures(Estimate(3.761, 3.758, 3.764)) == "3.761 (3.758 to 3.764)"
    assert figures(Estimate(0.00122, 0.00121, 0.00123)) == "0.00122 (0.00121 to 0.00123)"
