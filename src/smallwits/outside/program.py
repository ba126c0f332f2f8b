"""Runs an agent as a subprocess: it reads a line of JSON per position, and prints a move."""

import json
import math
import os
import shlex
import signal
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader
from queue import Empty, Full, Queue
from subprocess import PIPE, Popen, TimeoutExpired
from typing import IO

from smallwits.core.errors import UserError
from smallwits.core.game import Game
from smallwits.outside.agent import OutsideAgent
from smallwits.outside.faults import AnswerError, Overtime
from smallwits.outside.function import FunctionCopy, Position, probabilities
from smallwits.outside.guard import Guard

LONGEST_LINE = 1_000_000
SECONDS_TO_EXIT, POLL_SECONDS = 0.5, 0.1
EXAMPLE = 'as in agent=exec:./engine or "agent=exec:python bot.py"'
ONE_LINE = "print one line for each position, such as 4, and anything else to standard error"


class Program:
    """A `Function` backed by a process, which starts at the first question and ends on a fault."""

    def __init__(self, command: str, move_seconds: float | None) -> None:
        try:
            first, *others = words_of(command, on_windows=os.name == "nt")
        except ValueError:
            raise UserError(f"cannot read exec:{command}; write a command, {EXAMPLE}") from None
        self.words = [os.path.expanduser(first), *others]  # noqa: PTH111  # Path would drop `./`.
        self.move_seconds = move_seconds
        self._process: _Process | None = None

    def __call__(self, position: Position) -> object:
        process = self._process = self._process or _Process(self.words)
        question = {
            "board": position.board.tolist(),
            "player": position.player,
            "legal_moves": position.legal_moves,
            "observation": position.observation,
        }
        try:
            line = process.ask(json.dumps(question), self.move_seconds)
            return probabilities(_parsed(line), position.legal_moves)
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()


class ProgramCopy(FunctionCopy):
    function: Program

    def close(self) -> None:
        self.function.stop()


def program_agent(command: str, name: str, game: Game, move_seconds: float) -> OutsideAgent:
    def start() -> ProgramCopy:
        # The extra second lets `Program` time out first: its error also suggests flushing stdout.
        guard = Guard(name, move_seconds + 1, None)
        return ProgramCopy(Program(command, move_seconds), game, guard, game.first_label)

    return OutsideAgent(start(), start)


def words_of(command: str, on_windows: bool) -> list[str]:
    """Splits a command as a shell does. On Windows, a backslash is part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", "" if on_windows else "\\"
    return list(words)


def _parsed(line: str) -> object:
    try:
        answer = json.loads(line)
        return {int(k): v for k, v in answer.items()} if isinstance(answer, dict) else answer
    except ValueError:
        raise AnswerError(f"printed {line.strip()!r:.60}, which is not a move", ONE_LINE) from None


class _Process:
    def __init__(self, words: list[str]) -> None:
        try:
            # A new session makes a process group, so the program's children can be killed with it.
            self.popen = Popen(
                words, bufsize=0, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
            )
        except OSError as error:
            cause = f"cannot start {words[0]} ({error.strerror})"
            raise UserError(f"{cause}; name a program that can be run, {EXAMPLE}") from None
        self.stop = weakref.finalize(self, _stop, self.popen)
        self.lines, self.last_errors = Queue[str](maxsize=2), deque[str](maxlen=2)
        _read(self.popen.stdout, self.lines.put_nowait)
        self.listener = _read(self.popen.stderr, self.last_errors.append)

    def ask(self, question: str, seconds: float | None) -> str:
        if self.lines.empty():
            with suppress(BrokenPipeError):
                self.popen.stdin.write(f"{question}\n".encode())  # type: ignore[union-attr]
        elif unasked := self.lines.queue[0]:
            raise AnswerError(f"printed {unasked.strip()!r:.60} before it was asked", ONE_LINE)
        if line := self._next_line(seconds):
            return line
        self.stop()
        self.listener.join(SECONDS_TO_EXIT)
        ending = f"ended with status {self.popen.returncode}"
        if errors := "".join(self.last_errors).strip():
            ending += f" ({errors:.200})"
        raise AnswerError(ending, "it must answer each line until its input ends")

    def _next_line(self, seconds: float | None) -> str:
        """The next line, or "" if the program has ended, even if its child holds the pipe open."""
        deadline = time.monotonic() + (seconds or math.inf)
        while time.monotonic() < deadline:
            has_ended = self.popen.poll() is not None
            with suppress(Empty):
                return self.lines.get(timeout=POLL_SECONDS)
            if has_ended:
                return ""
        raise Overtime(f"{seconds:g}", "flush each line")


def _read(pipe: IO[bytes] | None, take: Callable[[str], None]) -> threading.Thread:
    """Starts a thread that passes each non-blank line to `take`, and "" at the end of the file."""

    def read() -> None:
        with BufferedReader(pipe) as lines, suppress(Full):  # type: ignore[type-var]
            while line := lines.readline(LONGEST_LINE):
                if line.strip():
                    take(line.decode(errors="replace"))
            take("")

    thread = threading.Thread(target=read, daemon=True)
    thread.start()
    return thread


def _stop(popen: Popen[bytes]) -> None:
    """Closes the program's input, waits briefly, and then kills its process group."""
    try:
        popen.stdin.close()  # type: ignore[union-attr]
        popen.wait(SECONDS_TO_EXIT)
    except TimeoutExpired:
        pass
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(popen.pid, signal.SIGKILL) if hasattr(os, "killpg") else popen.kill()
        popen.wait()
