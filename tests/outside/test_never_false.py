"""Whatever the kind of agent, a good verdict agrees with playing every game against it."""

import json
from functools import partial

import pytest

import smallwits
from smallwits.outside import examined
from smallwits.web.weakness import weakness
from tests.outside import kinds

pytestmark = pytest.mark.slow

SIGNS = {"X": 1, "O": -1}
FLAWS = (0, 0), (1, 4), (2, 15), (3, 60)
"""The `seed` and `one_in` of each agent that `kinds.make` builds. The first has no flaw."""


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    """Saves time. The repeats catch chance with no generator, which test_verdicts.py covers."""
    monkeypatch.setattr(examined, "REPEATS", 100)
    monkeypatch.setattr(examined, "SAMPLE_SECONDS", 0.5)


def written(folder, *arguments):
    source = f"from tests.outside.kinds import make\nact = make{arguments!r}"
    (folder / "bot.py").write_text(source)
    return f"{folder / 'bot.py'}:act"


def check_shown(lost, new_copy, name, target):
    """Checks that a reported loss can be played, and is forced if it is reported as certain."""
    sign = SIGNS[lost.seat]
    row, moves = kinds.answer_after(new_copy, name, sign, lost.moves)
    assert not moves
    assert sign * kinds.rules(name, row)[1] < target
    for made in range(len(lost.moves)) if lost.certain else ():
        row, moves = kinds.answer_after(new_copy, name, sign, lost.moves[:made])
        assert kinds.rules(name, row)[0] != sign or len(moves) == 1


@pytest.mark.parametrize("name", kinds.SMALL)
@pytest.mark.parametrize("kind", [kind for kind in kinds.KINDS if kind != "rarely random"])
def test_each_verdict_is_that_of_a_plain_walk(tmp_path, kind, name):
    game_value, verdicts = kinds.value(name, kinds.opening(name)), set()
    for seed, one_in in FLAWS:
        new_copy = partial(kinds.make, kind, name, seed, one_in)
        agent = smallwits.as_agent(written(tmp_path, *new_copy.args), kinds.GAMES[name])
        worst = {sign: kinds.worst_result(new_copy, name, sign) for sign in SIGNS.values()}
        is_optimal = all(worst[sign] == sign * game_value for sign in worst)

        result = smallwits.audit(agent)
        if not result.is_exact:  # State that shows only after many games looks like chance.
            assert kind not in kinds.PLAIN
            assert not (result.optimal or result.unbeatable)
            continue
        verdicts.add(is_optimal)
        assert result.optimal == result.metrics()["audit/optimal"] == is_optimal
        assert result.unbeatable == (min(worst.values()) >= 0)
        assert str(result).endswith(("; optimal", "; unbeatable")) == is_optimal
        if not is_optimal:
            lost = result.losing_game
            check_shown(lost, new_copy, name, SIGNS[lost.seat] * game_value)

        for seat, sign in SIGNS.items():
            proof, target = smallwits.prove(agent, seat), sign * game_value
            expected = "proved" if worst[sign] == target else "refuted"
            allowed = [expected] if kind in kinds.PLAIN else [expected, "unfinished"]
            assert proof.result in (["lost_by_force"] if target < 0 else allowed)
            if proof.result == "refuted":
                check_shown(proof.losing_game, new_copy, name, target)
    assert verdicts == {True, False}


@pytest.mark.parametrize("name", kinds.SMALL)
def test_a_rarely_random_agent_gets_no_good_verdict(tmp_path, name):
    """Its generator is seeded, so each new copy plays soundly; one that is kept does not."""
    for seed, _ in FLAWS[:2]:
        arguments = "rarely random", name, seed, 0
        for given in written(tmp_path, *arguments), kinds.make(*arguments):
            agent = smallwits.as_agent(given, kinds.GAMES[name])
            result = smallwits.audit(agent)
            assert (result.varies, result.optimal, result.unbeatable) == (True, False, False)
            assert "proved" not in [smallwits.prove(agent, seat).result for seat in SIGNS]


@pytest.mark.parametrize("kind", ["tied", "rarely random", "counting"])
def test_the_commands_and_the_browser_say_the_same(cli, tmp_path, kind):
    for run, (seed, one_in) in enumerate(FLAWS[:2]):
        new_copy = partial(kinds.make, kind, "tictactoe", seed, one_in)
        agent = written(tmp_path, *new_copy.args)
        is_sound = kind != "rarely random" and all(
            kinds.worst_result(new_copy, "tictactoe", sign) == 0 for sign in SIGNS.values()
        )
        out = cli("evaluate", f"agent={agent}", "games=10", f"hydra.run.dir=runs{run}/0").out
        stored = json.loads((tmp_path / f"runs{run}/0/result.json").read_text())
        assert ("cannot be beaten" in out) == stored["audit/optimal"] == is_sound
        assert ("cannot be beaten" in weakness(smallwits.as_agent(agent), "O").text) == is_sound
