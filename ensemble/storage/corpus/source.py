"""A corpus file as text."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BufferedIOBase
from pathlib import Path

from ...errors import EnsembleError
from .omissions import Omissions

MEGABYTE = 1_000_000
MAX_MEGABYTES = 200

_UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
_LEGACY = {"cp932": "Shift_JIS", "euc_jis_2004": "EUC-JP", "cp1252": "Windows-1252"}


class NotACorpusError(EnsembleError):
    """A file holds something other than dialogues. In a folder it is skipped."""


@dataclass(frozen=True)
class Source:
    path: Path
    text: str
    omissions: Omissions

    @cached_property
    def tidy(self) -> str:
        """Without the colour codes, NULs and no-break spaces that copying and exporting leave."""
        return re.sub(r"\x1b\[[\d;]*m", "", self.text).replace("\0", "").replace("\xa0", " ")

    def fault(self, line: int, cause: str) -> EnsembleError:
        return EnsembleError(f"{self.path}, line {line}: {cause}.")

    def foreign(self, line: int, cause: str) -> NotACorpusError:
        return NotACorpusError(*self.fault(line, cause).args)


def read_source(path: Path, megabytes: int, omissions: Omissions) -> Source:
    import chardet

    data = read_bytes(path, megabytes)
    encoding = chardet.detect(
        data,
        max_bytes=len(data) + 1,  # a log can be plain ASCII until its last line
        include_encodings=[*_UNICODE, *_LEGACY],
        no_match_encoding="cp932",  # a few words of Japanese are too little to recognise
        compat_names=False,
    )["encoding"]
    if encoding is None:
        raise NotACorpusError(f"{path} is not text: save it as CSV, JSON, YAML or plain text.")
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = "the text is damaged or in an unknown encoding, so save it as UTF-8"
        raise EnsembleError(f"{path}, line {line}: {cause}.") from None
    if encoding in _LEGACY:
        omissions.guesses.add(_LEGACY[encoding])
    text = re.sub("\r(?:\r?\n)?", "\n", text)  # csv writers on Windows often give \r\r\n
    text = text.replace("\n\ufeff", "\n").lstrip("\ufeff")  # joined files keep their marks
    return Source(path, text, omissions)


def read_bytes(path: Path, megabytes: int) -> bytes:
    with opened(path) as file:
        data = file.read(megabytes * MEGABYTE + 1)
    if len(data) > megabytes * MEGABYTE:
        raise EnsembleError(f"{path} holds over {megabytes} MB: split it into a folder of files.")
    return data


def glance(path: Path) -> bytes:
    """The start of a file, in which to look for the keys that tell its kind."""
    if not path.is_file():
        return b""
    with opened(path) as file:
        return file.read(MEGABYTE).replace(b"\0", b"")  # so that UTF-16 reads as ASCII


@contextmanager
def opened(path: Path) -> Iterator[BufferedIOBase]:
    """The file's bytes, unzipped if it is a .gz."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise EnsembleError(f"Cannot read {path}: {cause}.") from None
