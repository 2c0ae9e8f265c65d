"""What bot.toml may say."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from ..dialogue import Language
from ..errors import BotError

Ask = Literal["first", "always", "last"]
Kind = Literal["agents", "selectors", "annotators"]
Seconds = Annotated[float, Field(gt=0, le=86_400)]


class Settings(BaseModel):
    """The base of a part's settings: a pydantic model that refuses keys it does not know."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Table(Settings):
    """The keys of a part's table that the engine reads. The rest are the part's own."""

    model_config = ConfigDict(extra="allow")

    enabled: bool = True
    inherit: bool = True
    ask: Ask | None = None
    files: list[Path] = Field(default_factory=list)


Line = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Fallback(Settings):
    """What the bot says when nobody answers: one line, or lines to use in turn."""

    statement: list[Line] = Field(min_length=1)
    question: list[Line] = Field(min_length=1)

    @model_validator(mode="before")
    @classmethod
    def _one_line(cls, value: Any) -> Any:
        return {"statement": [value], "question": [value]} if isinstance(value, str) else value


class BotSettings(Settings):
    """The top level of bot.toml. The shipped bots set what depends on the language."""

    format: int = 1
    extends: str | None = None
    language: Language = "en"
    plugins: list[Path] = Field(default_factory=list)
    fallback: Fallback = Fallback.model_validate("...")
    deadline: Seconds = 10
    load_deadline: Seconds = 30
    good_enough: Annotated[float, Field(ge=0, le=1)] = 0.5
    selector: str = "nrs"
    encoder: str = ""
    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    agents: dict[str, Table] = Field(default_factory=dict)
    selectors: dict[str, Table] = Field(default_factory=dict)
    annotators: dict[str, Table] = Field(default_factory=dict)


Model = TypeVar("Model", bound=BaseModel)


def check(model: type[Model], values: Mapping[str, Any], where: str) -> Model:
    """Validate `values`, or raise a BotError that names the first wrong key."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise BotError(f"{where}: there is no setting '{key}'.") from None
        raise BotError(f"{where}: '{key}' is wrong ({problem['msg']}).") from None
