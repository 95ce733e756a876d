"""What a write to workflow state did, in a line."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from strauss_kb.core.format.text import counted, few, flatten
from strauss_kb.core.verb.terminal import View, done, indented, line, name, quiet
from strauss_kb.features.state.terminal import entity
from strauss_kb.features.state.terminal import status

if TYPE_CHECKING:
    from strauss_kb.features.state.verbs.common import State
    from strauss_kb.features.state.verbs.deriving import Instantiated
    from strauss_kb.features.state.verbs.deriving import Recomputed
    from strauss_kb.features.state.verbs.migrate import Migration
    from strauss_kb.features.state.verbs.writing import Enabled


















