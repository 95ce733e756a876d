"""What a row of the table holds. The CLI, MCP, RPC and the reference are projections of it."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar

from msgspec import Meta, Struct

from strauss_kb.core.format.anchor import Text
from strauss_kb.core.format.vocabulary import TypeName
from strauss_kb.core.verb.request import Request

Completes = Literal["id", "link", "path"] | Callable[[Request], Iterable[str]] | None


def arg(
    description: str,
    *,
    flag: str | None = None,
    word: Literal["one", "rest", None] = None,
    completes: Completes = None,
) -> Meta:
    """Describe a parameter. On the command line it is `--its-name`, unless told otherwise.

    `word` makes it positional: the next word, or all the words that remain. `completes` says what
    Tab offers for it.
    """
    return Meta(description=description, extra={"flag": flag, "word": word, "completes": completes})


COMMA_SEPARATED = Meta(extra={"commas": True})
NOT_A_FLAG = Meta(extra={"hidden": True})

Count = Annotated[int, Meta(ge=1, le=10**9)]
PathText = Annotated[str, Meta(min_length=1, max_length=4096, pattern=r"^[^\x00]*$")]
ConceptId = Annotated[
    Text, arg("A record's id, such as fact.cache-key.", word="one", completes="id")
]
TypeWord = Annotated[TypeName | None, arg("Only this type.", word="one")]
Tags = Annotated[list[Text], arg("Only records with every one of these tags.", flag="tag")]
RepoRoot = Annotated[
    PathText | None, arg("Where anchored code is. Default: the workspace.", completes="path")
]
Offline = Annotated[bool, arg("Fetch nothing; read other repositories from the cache.")]
WithDiff = Annotated[bool, arg("Show how each anchor's code changed, from git history.")]


class Params(Struct, kw_only=True, rename="camel", forbid_unknown_fields=True):
    pass


class BaseParams(Params, kw_only=True):
    bundle_path: Annotated[
        PathText | None,
        arg("The base. Default: .strauss/kb in the workspace.", flag="bundle", completes="path"),
    ] = None


class Selection(BaseParams):
    type: TypeWord = None
    tags: Tags = []


class Result(Struct, rename="camel", omit_defaults=True):
    """A field with a default is left out when unset; one without is always there."""


class Shorthand(Params):
    """Flags that a person types instead of piping JSON."""

    def as_input(self, request: Request, arguments: Mapping[str, Any]) -> dict[str, Any]:
        raise NotImplementedError


class Piped(NamedTuple):
    """Parameters that `--stdin` reads as one JSON object, which must have the first of them."""

    keys: tuple[str, ...]
    unless: str  # a parameter that, when given, leaves standard input unread


P = TypeVar("P", bound=Params)
R = TypeVar("R")
Effect = Literal["reads", "writes", "deletes"]


@dataclass(frozen=True, eq=False)
class Command(Generic[P, R]):
    run: Callable[[Request, P], R]
    effect: Effect = "reads"
    idempotent: bool = False  # a write that may be run again when its outcome is unknown
    local: bool = False  # writes outside a base, so only the caller's own process may run it
    fetches: bool = False  # may reach the other repositories that anchors name
    text: Callable[[R], str] | None = None  # the piped form, where that is not JSON
    view: str | None = None  # its function in the feature's terminal.py; else `text` is shown
    formats: Mapping[str, Callable[[R], str]] = field(default_factory=dict)  # by `--format`
    exit_code: Callable[[P, R], int] | None = None
    stdin: str | None = None  # the parameter that the CLI reads as JSON from standard input
    piped: Piped | None = None
    shorthand: type[Shorthand] | None = None
    cli_defaults: Mapping[str, Any] = field(default_factory=dict)
    mcp_defaults: Mapping[str, Any] = field(default_factory=dict)
    cli_only: bool = False
    tool_only: bool = False
    subverb: bool = False  # its first word names a family, as in `state put`

    @property
    def name(self) -> str:
        name = self.run.__name__.rstrip("_").replace("_", "-")
        return name.replace("-", " ", 1) if self.subverb else name

    @property
    def feature(self) -> str:
        return ".".join(self.run.__module__.split(".")[:3])

    @property
    def tool(self) -> str | None:
        return None if self.cli_only else f"kb_{self.name.replace('-', '_')}"

    @property
    def help(self) -> str:
        return " ".join((self.run.__doc__ or "").split())

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.run) or "").partition("\n")[0]

    @property
    def params(self) -> type[P]:
        params: type[P] = self.run.__annotations__["params"]
        return params

    @property
    def result(self) -> Any:
        return self.run.__annotations__["return"]

    def formatted(self, params: P, result: R) -> R | str:
        form = self.formats.get(getattr(params, "format", ""))
        return form(result) if form else result

    @property
    def writes(self) -> bool:
        return self.effect != "reads"

    @property
    def unsafe_to_repeat(self) -> bool:
        return self.writes and not self.idempotent

    @property
    def destructive(self) -> bool:
        return self.effect == "deletes"


def command(**options: Any) -> Callable[[Callable[[Request, P], R]], Command[P, R]]:
    """Name, help, input and result come from the handler; `options` are Command's other fields."""
    return lambda run: Command(run, **options)
