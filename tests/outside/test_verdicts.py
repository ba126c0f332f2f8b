"""Agents that look sound and are not: each is judged as it really plays."""

import json
import math
import random
import secrets
import shlex
import sys

import numpy as np
import pyspiel
import pytest
import torch
from open_spiel.python.algorithms.evaluate_bots import evaluate_bots

import smallwits
from smallwits.outside.examined import examined
from smallwits.web.weakness import weakness
from tests.outside import kinds

pytestmark = pytest.mark.slow

SOUND = """
from tests.outside import kinds

def sound(position):
    return kinds.make("fixed", "tictactoe", 0, 0)(position)
"""
BOTS = f"""{SOUND}
import random

def coin(position, share=0.5):
    good, last = sound(position), position.legal_moves[-1]
    return {{good: 1.0}} if good == last else {{good: share, last: 1 - share}}

def leaning(position):
    return coin(position, 0.51)

def varied(position):
    random.random()
    return sound(position)

calls = []

def by_rote_at_first(position):
    calls.append(position)
    return sound(position) if calls[1:] else position.legal_moves[0]
"""
KEEPS_ITS_MARK = """
marks = []

def act(observation, configuration):
    marks.append(observation.mark)
    free = [c for c in range(configuration.columns) if not observation.board[c]]
    return free[0] if marks[0] == 1 else free[-1]
"""
COUNTS_ITS_TURNS = """
import itertools
columns = itertools.count()

def act(observation, configuration):
    return next(c % 7 for c in columns if not observation.board[c % 7])
"""
sound = kinds.make("fixed", "tictactoe", 0, 0)


def leftmost(position):
    return position.legal_moves[0]


@pytest.fixture
def bots(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    return tmp_path / "bots.py"


def stored(tmp_path):
    return json.loads((tmp_path / "out/result.json").read_text())


def typed_moves(moves, agent_seat):
    return "\n".join(map(str, moves[agent_seat.lower() == "x" :: 2]))


def test_a_changed_model_gets_its_own_figures():
    model = [sound]
    agent, perfect = smallwits.as_agent(lambda it: model[0](it)), smallwits.load_agent("perfect")
    assert smallwits.audit(agent).unbeatable
    model[0] = leftmost
    assert smallwits.audit(agent).mistakes == 1869
    assert smallwits.prove(agent, "o").result == "refuted"
    assert smallwits.match(agent, perfect, 100).net < -0.5
    model[0] = lambda position: random.choice(position.legal_moves)
    assert smallwits.audit(agent).varies
    model[0] = leftmost
    assert not smallwits.audit(agent).varies


def test_a_tie_refutes_a_table_that_has_learned_little(cli):
    cli("train", "learner=q_learning", "games=5000", "seed=5", "hydra.run.dir=run")
    out = cli("prove", "agent=run", "seat=o").out
    assert out.startswith("Refuted")
    assert "It has a choice of moves" in out


@pytest.mark.parametrize(("name", "held"), [("coin", "refuted"), ("leaning", "proved")])
def test_a_proof_follows_every_move_that_has_a_probability(cli, bots, tmp_path, name, held):
    assert smallwits.prove(smallwits.as_agent(f"{bots}:{name}"), "o").result == "refuted"
    out = cli("prove", f"agent=bots.py:{name}", "seat=o", "best_move=true", "hydra.run.dir=out").out
    assert "held to its best move" in out
    assert "best move" not in cli("play", f"agent=bots.py:{name}").out
    assert (stored(tmp_path)["proof/result"], stored(tmp_path)["best_move"]) == (held, True)


def test_the_last_line_says_both_if_only_its_best_moves_are_sound(cli, bots, tmp_path):
    out = cli("evaluate", "agent=bots.py:leaning", "games=2", "hydra.run.dir=out").out
    assert "it never falls short; as it really plays, it does.\n\nMatch" in out
    assert (stored(tmp_path)["audit/optimal"], stored(tmp_path)["audit/mistakes"]) == (0, 0)


def test_an_agent_that_draws_its_own_moves_gets_no_figure_from_its_policy(game):
    perfect = smallwits.load_agent("perfect", game)

    class Explorer(smallwits.Agent):
        def policy(self, state):
            return torch.eye(9)[perfect.policy(state).argmax(1)]

        def draw_moves(self, state, generator):
            chances = self.policy(state) + 0.05 * game.legal_moves(state)
            return torch.multinomial(chances, 1, generator=generator)[:, 0]

    class Contrary(Explorer):
        def draw_moves(self, state, generator):
            return game.legal_moves(state).byte().argmax(1)

    Explorer.game = game
    result = smallwits.audit(Explorer())
    assert (result.varies, result.unbeatable, result.optimal_when_held) == (True, False, True)
    assert not any("exploitability" in tag or "versus" in tag for tag in result.metrics())
    assert smallwits.prove(Explorer(), "o").result == "refuted"
    assert smallwits.prove(Contrary(), "o").result == "refuted"
    assert smallwits.match(Contrary(), perfect, 100).net < -0.5


def test_the_game_that_beats_a_bot_with_state_wins_in_play_even_after_an_undo(cli, bots):
    name = f"{bots}:by_rote_at_first"
    lost = smallwits.audit(smallwits.as_agent(name)).losing_game
    assert (lost.seat, lost.certain) == ("O", True)
    for moves in typed_moves(lost.moves, "o"), "4\nhint\nundo\n" + typed_moves(lost.moves, "o"):
        assert cli("play", f"agent={name}", typed=moves).out.endswith("You win.\n")
    assert cli("play", f"agent={name}", typed="8\n6\n2\n5").out.endswith("You win.\n")


@pytest.mark.parametrize(
    "draw",
    [random.random, np.random.rand, lambda: torch.rand(1), np.random.default_rng(0).random],
)
def test_an_agent_that_moves_a_generator_varies_whatever_it_answers(draw):
    def bot(position):
        draw()
        return sound(position)

    result = smallwits.audit(bot)
    assert (result.varies, result.optimal, result.unbeatable) == (True, False, False)
    assert math.isnan(result.nash_conv)
    assert smallwits.prove(bot).result == "unfinished"


def test_one_random_move_in_500_is_found_with_no_generator_to_watch():
    """The check is statistical, but would miss this agent only about once in 10^12 runs."""

    def bot(position):
        return sound(position) if secrets.randbelow(500) else secrets.choice(position.legal_moves)

    assert not smallwits.audit(bot).unbeatable
    assert smallwits.prove(bot).result != "proved"


def test_a_network_with_noise_gets_no_exact_figure(short_run):
    agent = smallwits.load_agent(short_run)
    agent.network.register_forward_hook(lambda _, __, out: out + torch.randn_like(out) / 10)
    assert smallwits.audit(agent).varies


def test_a_report_on_an_agent_that_varies_establishes_nothing(cli, bots):
    cli("evaluate", "-m", "agent=bots.py:varied", "games=2", "seed=0,1,2", "hydra.sweep.dir=out")
    assert "not established" in cli("report", "runs=out").out


def test_a_submission_that_keeps_its_mark_is_judged_from_a_fresh_start(tmp_path):
    game = smallwits.make_game("connect4", columns=4, rows=4)
    (path := tmp_path / "submission.py").write_text(KEEPS_ITS_MARK)
    agent = smallwits.as_agent(path, game, "kaggle")
    # A stateless function that makes the same moves.
    plain = smallwits.as_agent(lambda it: it.legal_moves[0 if it.player > 0 else -1], game)
    result, expected = (smallwits.audit(it, whole=False).metrics() for it in (agent, plain))
    assert result == pytest.approx(expected)
    opponent = smallwits.load_agent("random", game)
    played = smallwits.match(agent, opponent, 1000).metrics()
    lost = (expected["versus_random/loss_x"] + expected["versus_random/loss_o"]) / 2
    assert played["match/loss_rate_low"] < lost < played["match/loss_rate_high"]


def test_a_submission_that_counts_its_turns_really_plays_its_refutation(cli, tmp_path):
    (tmp_path / "turns.py").write_text(COUNTS_ITS_TURNS)
    line = smallwits.prove(smallwits.as_agent("kaggle:turns.py")).line
    assert line[::2] == [1 + turn % 7 for turn in range(len(line[::2]))]
    out = cli("play", "agent=kaggle:turns.py", "seat=o", typed=typed_moves(line, "x")).out
    assert out.endswith("You win.\n")
    out = cli("evaluate", "agent=kaggle:turns.py", "games=2").out
    assert "It keeps state" in out
    assert "Mistakes" not in out


def test_a_program_that_keeps_state_is_started_again_for_each_game(tmp_path):
    (path := tmp_path / "engine.py").write_text(
        "import json, sys\n"
        "for turn, line in enumerate(sys.stdin):\n"
        "    print(json.loads(line)['legal_moves'][-1 if turn else 0], flush=True)"
    )
    game = smallwits.make_game("hexapawn")
    agent = smallwits.as_agent(f"exec:{shlex.join([sys.executable, '-S', str(path)])}", game)

    def plain(position):
        is_first = (position.board[0 if position.player < 0 else 2] == position.player).all()
        return position.legal_moves[0 if is_first else -1]

    expected = smallwits.audit(smallwits.as_agent(plain, game), whole=False).metrics()
    assert smallwits.audit(agent).metrics() == pytest.approx(expected)


def two_moves(state, first):
    moves = state.legal_actions()
    chances = dict.fromkeys(moves, 0.0)
    chances[moves[first % len(moves)]] += 0.75
    chances[moves[-1]] += 0.25
    return chances


@pytest.mark.parametrize(
    "first",
    [lambda line: sum(line[:1]), lambda line: int(line == [8, 0, 6, 1, 5])],
    ids=["everywhere", "in one history"],
)
def test_a_policy_keyed_by_history_has_openspiels_nash_conv(first):
    class Policy:
        def action_probabilities(self, state, player_id=None):
            return two_moves(state, first(state.history()))

    rules, table = pyspiel.load_game("tic_tac_toe"), {}
    waiting = [rules.new_initial_state()]
    for state in waiting:
        table[state.information_state_string()] = [*Policy().action_probabilities(state).items()]
        waiting += [it for it in map(state.child, state.legal_actions()) if not it.is_terminal()]
    result = smallwits.audit(Policy())
    assert not result.goes_by_position
    assert result.nash_conv == pytest.approx(pyspiel.nash_conv(rules, table), abs=1e-12)


def test_an_openspiel_bot_is_driven_as_evaluate_bots_drives_it():
    class Tracker(pyspiel.Bot):
        """Keeps its own copy of the game, and lets the game's first move decide its choices."""

        def restart_at(self, state):
            self.state, self.told = state.clone(), []

        def inform_action(self, state, player, action):
            self.told.append(player)
            self.state.apply_action(action)

        def step(self, state):
            assert self.state.history() == state.history()
            assert state.current_player() not in self.told
            moves = state.legal_actions()
            self.state.apply_action(move := moves[sum(state.history()[:1]) % len(moves)])
            return move

    class Scripted(pyspiel.Bot):
        def restart_at(self, state):
            pass

        def step(self, state):
            return lost.moves[len(state.history())]

    result = smallwits.audit(Tracker())
    lost, bots = result.losing_game, [Tracker(), Scripted()]
    assert (result.is_exact, lost.certain) == (True, True)
    opening = pyspiel.load_game("tic_tac_toe").new_initial_state()
    seat = "XO".index(lost.seat)
    assert evaluate_bots(opening, bots[:: 1 - 2 * seat], None)[seat] == -1
    assert smallwits.match(Tracker(), leftmost, 20, opening_moves=3).games == 20


def test_a_match_that_repeats_two_games_says_so_and_claims_no_more():
    def rightmost(position):
        return position.legal_moves[-1]

    repeated = smallwits.match(sound, rightmost, 1000)
    assert "the same two over and over" in str(repeated)
    assert "%" not in str(repeated)
    assert repeated.metrics()["match/distinct_games"] == 2
    assert repeated.metrics()["match/win_rate_low"] < 0.35
    varied = smallwits.match(sound, rightmost, 1000, opening_moves=2)
    assert "1,000 games, with 95% intervals" in str(varied)
    assert 0 < varied.win_rate < 1


def test_a_proof_asks_an_openspiel_policy_about_every_history():
    class Policy:
        def action_probabilities(self, state, player_id=None):
            cells = tuple(".xo".index(mark) for mark in str(state) if mark != "\n")
            row = tuple([0, 1, -1][cell] for cell in cells)
            children = kinds.rules("tictactoe", row)[2]
            values = {move: kinds.value("tictactoe", child) for move, child in children.items()}
            wanted = (min if state.history() == [4, 5, 0, 1, 3, 2] else max)(values.values())
            moves = [move for move, value in values.items() if value == wanted]
            return dict.fromkeys(moves, 1 / len(moves))

    assert smallwits.prove(Policy(), "x").line[:6] == [4, 5, 0, 1, 3, 2]


def test_a_page_is_refused_if_state_shows_in_only_one_game(refusal, tmp_path):
    (tmp_path / "bot.py").write_text(
        f"{SOUND}\nboards = []\n"
        "def act(position):\n"
        "    boards.append(position.board.ravel().tolist())\n"
        "    slips = len(boards) == 2 and boards[0][8] == boards[1][6] == 1\n"
        "    return position.legal_moves[0] if slips else sound(position)"
    )
    assert "keeps state" in refusal("export", "agent=bot.py:act", "path=bot.html")


def test_a_sound_agent_with_an_opening_book_keeps_its_verdict(tmp_path):
    (path := tmp_path / "bot.py").write_text(
        f"{SOUND}\ncalls = []\n"
        "def act(position):\n"
        "    calls.append(position)\n"
        "    return 4 if len(calls) == 1 and position.player > 0 else sound(position)"
    )
    assert smallwits.prove(smallwits.as_agent(f"{path}:act")).result == "proved"


def test_a_draw_in_one_late_position_of_an_agent_with_state_is_seen(tmp_path):
    line = smallwits.prove(sound, "o", "win").line
    board = kinds.answer_after(lambda: sound, "tictactoe", -1, line[:7])[0]
    (path := tmp_path / "bot.py").write_text(
        f"{SOUND}\nimport random\ncalls = []\n"
        "def act(position):\n"
        "    calls.append(position)\n"
        f"    if len(calls) == 4 and tuple(position.state) == {board}: random.random()\n"
        "    return sound(position)"
    )
    assert smallwits.prove(smallwits.as_agent(f"{path}:act"), "o").result == "unfinished"


def test_holding_a_users_agent_to_its_best_moves_does_not_hide_its_chance(game):
    class Noisy(smallwits.Agent):
        generator, inner = torch.Generator(), smallwits.load_agent("perfect", game)

        def policy(self, state):
            torch.rand(1, generator=self.generator)
            return self.inner.policy(state)

    Noisy.game = game
    assert "cannot be beaten" not in weakness(Noisy().held_to_best(), "O").text


@pytest.mark.parametrize("game", ["tictactoe", "kuhn"])
def test_the_matchs_seed_decides_the_draws_whatever_an_agent_seeds(tmp_path, game):
    def net(first_line, seed):
        sides = []
        for name, line in {"one": first_line, "other": ""}.items():
            code = f"import random\n{line}\ndef move(p): return random.choice(p.legal_moves)"
            (file := tmp_path / f"{name}.py").write_text(code)
            sides.append(smallwits.as_agent(f"{file}:move", smallwits.make_game(game)))
        return smallwits.match(*sides, games=100, seed=seed).net

    assert net("random.seed(0)", 1) == net("", 1) != net("", 2)


def test_an_agent_that_is_random_only_outside_its_games_is_judged_by_those(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import random\n"
        "def move(p):\n"
        "    is_unreached = p.board[0, 0] == 0 and (p.board != 0).sum() > 1\n"
        "    return random.choice(p.legal_moves) if is_unreached else p.legal_moves[0]"
    )
    found = smallwits.audit(smallwits.as_agent(f"{tmp_path}/bot.py:move"))
    plain = smallwits.audit(lambda position: position.legal_moves[0], whole=False)
    assert (found.mistakes, found.nash_conv) == (plain.mistakes, plain.nash_conv)
    assert found.asked < found.positions


def test_one_that_also_draws_in_its_games_varies(tmp_path):
    (tmp_path / "bot.py").write_text(
        "import random\n"
        "own = random.Random()\n"
        "def move(p):\n"
        "    if p.board.ravel().tolist() == [-1, -1, 1, 1, -1, 0, 0, 1, 1]:\n"
        "        own.random()\n"
        "    return p.legal_moves[0]"
    )
    agent = examined(smallwits.as_agent(f"{tmp_path}/bot.py:move"))
    agent._is_sampled = True  # As if its first games had missed that position.
    assert smallwits.audit(agent).varies
