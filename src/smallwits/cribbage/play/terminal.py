"""A game of cribbage in the terminal, between a person and an agent."""

from smallwits.cli.terminal.prompt import ask
from smallwits.core.errors import UserError
from smallwits.cribbage.play.advice import hint, rank_choices, review, warm_up
from smallwits.cribbage.play.narration import ending, narrate
from smallwits.cribbage.play.session import Session
from smallwits.cribbage.policies.policy import Policy, View
from smallwits.cribbage.rules.simulate import keys_for


class TerminalCribbage:
    def __init__(self, agent: Policy, deals_first: bool, seed: int) -> None:
        self.agent, self.seat = agent, 0 if deals_first else 1
        self.session = Session(keys_for(seed))

    def play(self) -> None:
        session, state = self.session, self.session.state
        warm_up()
        print("First to 121 wins. Type cards as 5h or Td, or hint, review or quit.")
        while not session.over:
            session.deal()
            whose = "your" if state.dealer == self.seat else "the agent's"
            you, it = state.score[self.seat], state.score[1 - self.seat]
            print(f"\nDeal {state.deals}, {whose} crib. You have {you}, the agent {it}.")
            lines_seen = 0
            while session.in_deal:
                if state.turn == self.seat:
                    self._decide(session.view())
                else:
                    session.ask(self.agent)
                lines = narrate(session, self.seat)
                for line in lines[lines_seen:]:
                    print(f"  {line}")
                lines_seen = len(lines)
        self._review()
        print(f"\n{ending(session, self.seat)}")

    def _review(self) -> None:
        summary, slips = review(self.session.decisions, self.seat)
        print(f"\n{summary}", *slips, sep="\n  ")

    def _decide(self, view: View) -> None:
        """Prompts until the person gives a legal throw or card, and plays it."""
        throwing = self.session.throwing
        question = "Throw two:" if throwing else f"The count is {view.count}. Play one:"
        while True:
            answer = ask(f"You hold {' '.join(view.hand)}. {question} ")
            if answer in ("h", "hint"):
                print(hint(view.seen, rank_choices(view.seen)[0]))
                continue
            if answer in ("r", "review"):
                self._review()
                continue
            try:
                return self.session.throw(answer) if throwing else self.session.peg(answer)
            except UserError as error:
                print(f"Not that: {error}.")
