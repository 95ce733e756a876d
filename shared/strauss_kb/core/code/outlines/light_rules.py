"""Which changes are light in each language, read from the data in `strauss_kb_grammars`."""

from dataclasses import dataclass
from functools import cache

from strauss_kb.core.code.forms.rules import Selector, settings_for

_NONE = Selector()
_NEVER = "(?!)"


@dataclass(frozen=True)
class LightRules:
    # Type annotations.
    annotations: str = ""  # a query, whose captures light.toml explains
    selecting: str = _NEVER  # an annotation that holds this selects behaviour

    # Where a local variable is bound, and how far it is seen.
    functions: Selector = _NONE  # the last part is the body, and names in the rest are fixed
    bodies: Selector = _NONE  # stand in for functions where the grammar has none
    scopes: Selector = _NONE  # besides those two
    comprehensions: Selector = _NONE  # scopes whose first part sees what the others bind
    declarations: Selector = _NONE  # a third step may match any child
    patterns: Selector = _NONE  # what may stand between a declaration and its names

    # Which names may change. A word in any other leaf fixes the variable of that name.
    variables: Selector = _NONE
    unrelated: Selector = _NONE  # leaves that never mean a variable
    fixed: Selector = _NONE  # no name that occurs in here may change
    labelling: Selector = _NONE  # nor one that comes before `=` or `:` in these
    special: str = _NEVER  # names that mean something in themselves
    macros: str = _NEVER  # text elsewhere in the file that can name a function's variables
    reflective: str = ""  # words that fix all names of the function


@cache
def light_rules(language: str) -> LightRules:
    return LightRules(**settings_for(language, "light.toml"))
