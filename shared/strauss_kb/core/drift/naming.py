"""What the names and signatures of two units say of their being one."""

import re

from strauss_kb.core.drift.likeness import Unit

_TELLING_SIGNATURE = 4  # words of a name, and parameters
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def has_its_name(gone: Unit, new: Unit) -> bool:
    differs_in_case = gone.name.lower() == new.name.lower() and gone.is_substantial
    return has_its_very_name(gone, new) or differs_in_case


def has_its_very_name(gone: Unit, new: Unit) -> bool:
    return gone.name == new.name or (gone.is_constructor and new.is_constructor)


def is_its_implementation(gone: Unit, new: Unit) -> bool:
    """Of an abstract method, whose signature is all that it has."""
    return gone.is_abstract and has_its_telling_signature(gone, new)


def has_its_telling_signature(gone: Unit, new: Unit) -> bool:
    """One that is too long for chance."""
    is_telling = len(_parts(gone.name)) + len(gone.types or ()) >= _TELLING_SIGNATURE
    return is_telling and (gone.name, gone.types) == (new.name, new.types)


def is_short_for(name: str, other: str) -> bool:
    return _parts(name) < _parts(other)


def begin_alike(name: str, other: str) -> bool:
    """As `CircleNode` and `CircleView`. An ending is often shared by a whole family."""
    first = _NAME_PART.findall(name)[:1]
    return bool(first) and first == _NAME_PART.findall(other)[:1]


def differs_by_a_word(name: str, other: str) -> bool:
    """By one that was added to a long name, or taken from it."""
    short, long = sorted(map(_NAME_PART.findall, (name, other)), key=len)
    shortened = (long[:at] + long[at + 1 :] for at in range(len(long)))
    return len(short) >= _TELLING_SIGNATURE and short in shortened


def follows_its_class(gone: Unit, new: Unit) -> bool:
    """Whether the two names differ only by words in which their classes' names differ."""
    was, now = (each.class_name.lower() for each in (gone, new))
    lost, gained = _parts(gone.name) - _parts(new.name), _parts(new.name) - _parts(gone.name)
    return was != now and all(part in was for part in lost) and all(part in now for part in gained)


def body_echoes_name(one: Unit, other: Unit) -> bool:
    """Whether what sets its name apart from the other's, if anything, also sets its body apart."""
    own = _parts(one.name) - _parts(other.name)
    if not own:
        return _parts(one.name) != _parts(other.name)
    words = one.words - other.words - (set() if one.is_named_after_a_field else {one.name})
    return any(own & _parts(word) for word in words)


def _parts(name: str) -> set[str]:
    return {part.lower() for part in _NAME_PART.findall(name)}
