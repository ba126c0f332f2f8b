"""The one record per game: all that shared code needs to know beyond the rules."""

if TYPE_CHECKING:
    from fastapi import APIRouter


class Commands(NamedTuple):
    """Each takes the agent first. Its keyword-only parameters are the game's own config keys."""

    evaluate: Callable[..., Report]
    """Also takes the opponent, its name, the number of games and the seed."""
    analyze: Callable[..., str]
    play: Callable[..., None]
    """Also takes the seed."""


@dataclass(frozen=True, kw_only=True)
class GameSpec:
    """A board game starts from `games.default.SPEC`, and replaces what is particular to it."""

    game_class: type[BaseGame[Any]]
    agents: Mapping[str, Callable[[Any], BaseAgent]]
    """The built-in ones by name, each made from the game."""
    default_agents: Mapping[str, str] = field(default_factory=dict)
    """By command: the built-in to use when no agent is named and there is no run."""
    ignores_runs: Collection[str] = ()
    """The commands that use their default even if there is a run."""
    opponent: str
    """The built-in that `evaluate` plays against, unless another is named."""
    match_games: Callable[[Any], int]
    """How long that match is, unless `games` is given."""
    match: Callable[[Any, Any, int, int], Any]
    """Plays an agent against an opponent, for so many games, from a seed."""
    commands: Commands
    """How the game is evaluated, drawn and played in a terminal."""
    solver: Callable[[Any], Solver] | None = None
    solved_positions: Path | None = None
    """What `evaluator=positions` reads, unless it is given a file."""
    warning: Callable[[Any], str | None] = lambda game: None
    """Anything about the game that would spoil training."""
    assets: Mapping[str, Callable[[Path | None, str | None], Path]] = field(default_factory=dict)
    """For `rebuild`, by `what`: takes `out` and `agent`, and gives the folder that it wrote to."""
    untrained: Mapping[str, str] = field(default_factory=dict)
    """Untrained opponents for the browser: each one's name, and the override that builds it."""
    routes: "Callable[[Any], APIRouter] | None" = None
    """From the browser's catalogue. Board games share routes, and need none of their own."""
