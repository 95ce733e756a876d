"""Anchors on a folder or a glob. They say what a record governs, and hold while any file fits."""

import os

from strauss_kb.core.code.digests import hash_text
from strauss_kb.core.code.worktree import WorkTree
from strauss_kb.core.format.anchor import Anchor
from strauss_kb.core.format.paths import is_glob, leaves_root

AREA_HASH = hash_text("\0area")  # the stamp of every one, since no content is watched


def is_area(tree: WorkTree, anchor: Anchor) -> bool:
    if anchor.hash or anchor.symbol or anchor.span:
        return anchor.hash == AREA_HASH
    if leaves_root(anchor.path) or "\0" in anchor.path:
        return False
    place = tree.root / anchor.path
    looks_like_one = anchor.file.endswith("/") or is_glob(anchor.path)
    return os.path.isdir(place) or (looks_like_one and not os.path.lexists(place))
