"""The slash commands, and what a chat keeps for them."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path

from rich.console import Console

from ..engine.conversation import Conversation
from ..errors import EnsembleError
from ..reply import Candidate, Failure, Reply
from .output import acts_text, plain, table


class Session:
    def __init__(self, chat: Conversation, console: Console, file: Path | None = None) -> None:
        self.chat = chat
        self.console = console
        self.ended = False
        self._file = file
        self._replies: list[Reply] = []
        self._reported: set[Failure] = set()
        self.commands: dict[str, Callable[[str], None]] = {
            f"/{command.__name__}": command
            for command in (
                *(self.why, self.history, self.agents, self.undo),
                *(self.reset, self.save, self.help, self.quit),
            )
        }

    def say(self, text: str) -> Reply:
        self._replies.append(reply := self.chat.say(text))
        return reply

    def report(self, failures: Iterable[Failure]) -> None:
        """Name what failed, once for each kind of failure. /why always has them all."""
        for failure in failures:
            if failure not in self._reported:
                self._reported.add(failure)
                self.note(f"{failure.agent}: {failure.error}", "yellow")

    def note(self, text: str, style: str = "dim") -> None:
        self.console.print(plain(text, style), soft_wrap=True)

    def obey(self, line: str) -> bool:
        """Run the line if it is a command."""
        name, argument, *_ = *line.split(maxsplit=1), "", ""
        if command := self.commands.get(name.lower()):
            try:
                command(argument.strip())
            except EnsembleError as error:
                self.note(str(error), "red")
        return command is not None

    def why(self, _: str) -> None:
        """the last turn's candidates, each with its agent, score and time"""
        if not self._replies:
            return self.note("There is no reply to explain yet.")
        reply = self._replies[-1]
        rows = table("", "agent", "score", "ms", "candidate")

        def add(mark: str, each: Candidate, suffix: str, style: str) -> None:
            cells = mark, each.agent, f"{each.score:.2f}", f"{each.ms:.0f}", each.text + suffix
            rows.add_row(*map(plain, cells), style=style)

        for place, candidate in enumerate(reply.candidates):
            won = reply.agent and not place
            add("*" if won else "", candidate, "", "bold" if won else "")
        for candidate in reply.repeats:
            add("", candidate, " (already said)", "dim")
        notes = {agent.name: "no candidate" for agent in self.chat.bot.agents}
        for candidate in (*reply.candidates, *reply.repeats):
            notes.pop(candidate.agent, None)
        notes |= dict.fromkeys(reply.unasked, "not asked")
        notes |= {failure.agent: failure.error for failure in reply.errors}
        for name, note in notes.items():
            rows.add_row("", plain(name), "", "", plain(f"({note})"), style="dim")
        self.console.print(rows)
        if reply.acts:
            self.note(f"Your message: {acts_text(reply.acts)}.")
        why_not = "No candidate scored well enough" if reply.candidates else "Nobody answered"
        how = f"Chosen by {self.chat.bot.selector.name}" if reply.agent else why_not
        self.note(f"{how}. The turn took {reply.ms:.0f} ms.")
        for name in (agent.name for agent in self.chat.bot.agents if agent.ask == "last"):
            asked = sum(name not in each.unasked for each in self._replies)
            self.note(f"{asked} of {len(self._replies)} turns reached {name}.")

    def history(self, _: str) -> None:
        """the conversation so far, with its speech acts"""
        if not self.chat.turns:
            return self.note("Nothing has been said yet.")
        rows = table("", "", "")
        rows.show_header = False
        for turn in self.chat.turns:
            speaker, acts = turn.speaker.replace("user", "you"), acts_text(turn.acts)
            rows.add_row(plain(speaker, "bold"), plain(turn.text), plain(acts, "dim"))
        self.console.print(rows)

    def agents(self, _: str) -> None:
        """the agents, when each is asked, and how often it has won"""
        rows = table("agent", "ask", "wins", "status")
        for agent in self.chat.bot.agents:
            wins = sum(reply.agent == agent.name for reply in self._replies)
            rows.add_row(
                *map(plain, (agent.name, agent.ask, str(wins), agent.trouble() or "ready"))
            )
        for failure in self.chat.bot.registry.failures:
            rows.add_row(plain(failure.agent), "", "", plain(failure.error))
        self.console.print(rows)

    def undo(self, _: str) -> None:
        """take back your last message and its reply"""
        del self._replies[-1:]
        self.note("Took back your last message." if self.chat.undo() else "Nothing to take back.")

    def reset(self, _: str) -> None:
        """start a new conversation"""
        self.chat.reset()
        self._replies.clear()
        self.note("Started a new conversation.")

    def save(self, name: str) -> None:
        """write the conversation to FILE, or else to the last file or a new one"""
        if not self.chat.turns:
            return self.note("Nothing has been said yet.")
        new = Path(time.strftime("chat-%Y%m%d-%H%M%S.jsonl"))
        file = Path(name.strip("\"'")) if name else self._file or new
        self.chat.save(file)
        self._file = file
        self.note(f"Saved to {file}. Go on from it with --resume.")

    def help(self, _: str) -> None:
        """this list"""
        rows = table("command", "shows or does")
        for name, command in self.commands.items():
            rows.add_row(plain(name + " [FILE]" * (name == "/save")), command.__doc__)
        self.console.print(rows)

    def quit(self, _: str) -> None:
        """leave, as Ctrl-D and Ctrl-C do"""
        self.ended = True
