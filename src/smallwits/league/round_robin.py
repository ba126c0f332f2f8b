"""Runs a league: examines each entrant, and then pairs each with every other."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any
from zlib import crc32

from smallwits.config.game_part import full_title
from smallwits.core.errors import UserError
from smallwits.core.game import BaseGame
from smallwits.core.run_files import FORMAT_VERSION
from smallwits.league.entrants import Entrant
from smallwits.league.fingerprints import digest, fingerprints
from smallwits.league.journal import Journal
from smallwits.league.referee import Examination, Pairing, Referee, Side
from smallwits.league.standings import FILES, Standings
from smallwits.league.workers import on_every_core
from smallwits.runtime.seeds import derive_seed
from smallwits.training.writer import locked

GAMES_PER_AGENT, FEWEST_GAMES = 2_000, 50
"""By default an agent plays GAMES_PER_AGENT in all, but at least FEWEST_GAMES in each pairing."""


@dataclass(frozen=True)
class League:
    game: BaseGame
    entrants: list[Entrant]
    trust: Collection[str]
    move_seconds: float
    games: int | None
    seed: int
    folder: Path

    def run(self, referee: Referee[Any]) -> Standings:
        """Goes on from any unfinished league in the folder, and writes the results there."""
        for name in FILES:
            if (self.folder / name).exists() and not Journal.is_in(self.folder):
                raise UserError(f"{self.folder} already has a {name}; choose another folder")
        prints = fingerprints(self.game, self.entrants, self.folder)
        keys = [digest((FORMAT_VERSION, self.move_seconds, own)) for own in prints]
        with locked(self.folder) as writer:
            journal = Journal(writer)
            found = self._examinations(referee, journal, keys)
            playing = [number for number, it in enumerate(found) if not it.withdrawal]
            if len(playing) < 2:
                journal.delete()
                first = next(number for number, it in enumerate(found) if it.withdrawal)
                name, fault = self.entrants[first].name, found[first].withdrawal
                raise UserError(f"fewer than two agents can play; with {name}, {fault}")
            pairings = self._pairings(referee, journal, keys, playing)
            names = [entrant.name for entrant in self.entrants]
            standings = Standings(full_title(self.game), referee.describe(), names, found, pairings)
            for name, contents in standings.files():
                writer.replace(name, contents)
            journal.delete()
        return standings

    def _examinations(
        self, referee: Referee[Any], journal: Journal, keys: list[str]
    ) -> list[Examination]:
        tasks = {
            key: (entrant, self._seed_for(entrant))
            for key, entrant in zip(keys, self.entrants, strict=True)
            if key not in journal
        }
        if done := len(keys) - len(tasks):
            print(f"It goes on with {done} of {len(keys)} agents examined.", flush=True)
        results = on_every_core(referee, Referee.examination, tasks, "Examining", "agents")
        for key, (examination, policy) in results:
            if policy is not None:
                journal.add_policy(key, policy)
            journal.add(key, examination)
        return [Examination(**journal[key]) for key in keys]

    def _pairings(
        self, referee: Referee[Any], journal: Journal, keys: list[str], playing: list[int]
    ) -> dict[tuple[int, int], Pairing]:
        """By the two entrants' numbers, the lower first."""
        sides = {at: Side(self.entrants[at], journal.policy_file(keys[at])) for at in playing}
        tabled = {at: side.policy_file for at, side in sides.items() if side.policy_file}
        pairings = {}
        if len(tabled) > 1:
            scores = referee.worked_out([*tabled.values()])
            for (row, one), (column, other) in combinations(enumerate(tabled), 2):
                pairings[one, other] = Pairing(round(float(scores[row, column]), 12) + 0.0)

        games = self.games or max(FEWEST_GAMES, GAMES_PER_AGENT // (len(playing) - 1))
        rules = referee.describe(), self.games, self.seed
        played = {
            digest((rules, keys[one], keys[other])): (one, other)
            for one, other in combinations(playing, 2)
            if (one, other) not in pairings
        }
        tasks = {}
        for key, (one, other) in played.items():
            if key not in journal:
                seed = self._seed_for(self.entrants[one], self.entrants[other])
                tasks[key] = (sides[one], sides[other]), games, self.games is None, seed
        for key, pairing in on_every_core(referee, Referee.pairing, tasks, "Playing", "pairings"):
            journal.add(key, pairing)
        return pairings | {pair: Pairing(**journal[key]) for key, pair in played.items()}

    def _seed_for(self, *entrants: Entrant) -> int:
        """It goes by their names, so that it does not change when another agent joins."""
        return derive_seed(self.seed, *(crc32(ascii(it.name).encode()) for it in entrants)) // 2
