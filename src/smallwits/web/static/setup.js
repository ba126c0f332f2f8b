// A setup is the whole state of a board game: the game, the opponent, the person's seat and the
// moves. It fits in a URL's query string.

export const other = (seat) => (seat === "X" ? "O" : "X");

export function setupFrom(query) {
  const given = new URLSearchParams(query);
  return {
    game: given.get("game"),
    agent: given.get("agent"),
    seat: given.get("seat")?.toUpperCase() === "O" ? "O" : "X",
    moves: (given.get("moves")?.match(/\d+/g) ?? []).map(Number),
    simulations: given.get("simulations")?.match(/^\d+$/)?.[0] ?? "",
    best_move: given.has("best_move"),
    thoughts: given.has("thoughts"),
  };
}

export function queryFor(setup) {
  const given = Object.entries({ ...setup, moves: setup.moves.join("-") }).filter(([, value]) => value);
  return String(new URLSearchParams(given));
}
