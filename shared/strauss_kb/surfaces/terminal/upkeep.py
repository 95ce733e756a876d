"""Views of a base as a whole: its log, its problems and its health."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import msgspec
from rich.text import Text

from strauss_kb.core.format.text import counted, few, flatten
from strauss_kb.core.verb import terminal as parts
from strauss_kb.core.verb.terminal import View, columns, done, indented, line, name, quiet, severity

if TYPE_CHECKING:
    from strauss_kb.features.reading.describe import TypeDescription
    from strauss_kb.features.upkeep.doctor import Health
    from strauss_kb.core.format.log import Log
    from strauss_kb.core.graph.health import Group
    from strauss_kb.core.graph.validation import Problem













