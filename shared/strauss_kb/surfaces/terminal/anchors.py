"""Views of anchors held against the code."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.text import Text

from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.text import flatten
from strauss_kb.core.verb.terminal import (
    View,
    advice,
    done,
    indented,
    line,
    name,
    quiet,
    severity,
    unbroken,
)

if TYPE_CHECKING:
    from strauss_kb.features.anchors.anchor_set import AnchorsSet
    from strauss_kb.features.changes.text import Checked
    from strauss_kb.core.drift.stamping import AnchorResult
    from strauss_kb.core.verb.resolving import Resolution








