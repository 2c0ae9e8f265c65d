"""Chat for people: a prompt that is there at once, while the bot loads behind it."""

import asyncio
import re
from contextlib import suppress

from prompt_toolkit import ANSI, PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.filters import Condition
from prompt_toolkit.layout import ConditionalContainer, FormattedTextControl, HSplit, Window
from prompt_toolkit.patch_stdout import patch_stdout
from rich.console import Console
from rich.table import Table

from ..engine.calls import Call
from ..engine.conversation import accept_message
from ..errors import MessageError
from .commands import Session
from .output import plain, progress, status

_WELCOME = {
    "en": "Say something. /why explains a reply, /help lists the commands, Ctrl-D leaves.",
    "ja": "話しかけてください。/why で返事の理由、/help でコマンド一覧、Ctrl-D で終了します。",
}
_FRAME_SECONDS = 0.1


def converse(session: Session) -> None:
    with suppress(EOFError, KeyboardInterrupt):
        Terminal(session).run()


class Terminal:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.bot = session.chat.bot
        self.prompt: PromptSession[str] = PromptSession(
            [("bold ansigreen", "you> ")],
            completer=WordCompleter(list(session.commands), sentence=True),
            complete_while_typing=False,
            reserve_space_for_menu=0,
        )
        bars = Window(FormattedTextControl(self._status_line), dont_extend_height=True)
        shown = Condition(lambda: not self.loading.done and not self.prompt.app.is_done)
        layout = self.prompt.layout
        layout.container = HSplit([ConditionalContainer(bars, shown), layout.container])
        self.loading = Call("loading", self.bot.prepare)

    def run(self) -> None:
        self.session.note(_WELCOME[self.bot.language])
        if self.session.chat.turns:
            self.session.history("")
        while not self.session.ended:
            with patch_stdout(raw=True):  # warnings appear above the prompt, not through it
                line = self.prompt.prompt(pre_run=self._watch_loading).strip()
            if not line or self.session.obey(line):
                continue
            if re.fullmatch(r"/[a-zA-Z]+", line):
                self.session.note(f"There is no command {line}. /help lists them.", "red")
                continue
            try:
                self._exchange(accept_message(line))
            except MessageError as error:
                self.session.note(str(error), "red")

    def _exchange(self, message: str) -> None:
        if not self.loading.done:
            with progress(self.bot):
                self.loading.wait()
        self.loading.result()
        reply = self.session.say(message)
        self.session.report(reply.errors)
        line = Table.grid()
        line.add_column(style="bold cyan", width=5)
        line.add_column(overflow="fold")
        line.add_row("bot>", plain(reply.text))
        self.session.console.print(line)

    def _status_line(self) -> ANSI:
        console = Console(force_terminal=True, color_system="standard")
        with console.capture() as capture:
            console.print(status(self.bot))
        return ANSI(capture.get().rstrip("\n"))

    def _watch_loading(self) -> None:
        """Keep the progress bars moving, and leave the prompt if the bot cannot load."""
        app = self.prompt.app

        async def watch() -> None:
            while not self.loading.done:
                await asyncio.sleep(_FRAME_SECONDS)
                app.invalidate()
            if self.loading.error is not None and not app.is_done:
                app.exit(exception=self.loading.error)

        app.create_background_task(watch())
