"""Errors that a user can mend. Each message is one sentence that names the cause."""


class EnsembleError(Exception):
    """The base of every error that is shown without a traceback."""


class BotError(EnsembleError):
    """A mistake in a bot's settings or files. Raised while a part is built, it stops the bot."""


class MessageError(EnsembleError, ValueError):
    """A message was refused. The conversation is unchanged and can go on."""


def describe(error: BaseException) -> str:
    """One line that says what went wrong."""
    try:
        message = " ".join(str(error).split())
    except Exception:  # a plugin's exception can be as broken as the plugin
        message = ""
    if isinstance(error, EnsembleError):
        return message
    return f"{type(error).__name__}: {message[:300]}".removesuffix(": ")
