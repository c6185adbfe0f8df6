"""Has a Pygments lexer try only the rules that can start with the next character.

It would try dozens for each token. The rules, their order and so the tokens stay the same.
"""

import re
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from string import ascii_letters, printable
from typing import Any, Final

from pygments.lexer import Lexer

# A pattern's `match`, an action and a change of state.
_Rule = tuple[Callable[..., Any], object, object]

_PARSER: Final = import_module("re._parser")
# Any other character is shown to every rule.
_ASCII: Final = frozenset(printable)
_CATEGORIES: Final = {
    "DIGIT": r"\d",
    "SPACE": r"\s",
    "WORD": r"\w",
    "NOT_DIGIT": r"\D",
    "NOT_SPACE": r"\S",
    "NOT_WORD": r"\W",
}
# Stands among the characters for a match of no length.
_EMPTY: Final = frozenset({""})


def indexed(lexer: Lexer) -> Lexer:
    """`lexer` is changed, and must then be used by one thread at a time."""
    states: dict[str, list[_Rule]] = getattr(lexer, "_tokens", {})
    vars(lexer)["_tokens"] = {name: _narrowing(rules) for name, rules in states.items()}
    return lexer


def _narrowing(rules: list[_Rule]) -> list[_Rule]:
    """A first rule that never matches puts the likely ones after itself."""
    likely: dict[str, list[_Rule]] = {}

    def narrow(text: str, position: int, _end: int = 0) -> None:
        character = text[position : position + 1]
        if character in _ASCII and character not in likely:
            likely[character] = [rule for rule in rules if character in _starts_of(rule[0])]
        tried[1:] = likely.get(character, rules)

    tried: list[_Rule] = [(narrow, None, None)]
    return tried


@cache
def _starts_of(match: Any) -> frozenset[str]:
    pattern = match.__self__
    starts = _starts(_PARSER.parse(pattern.pattern, pattern.flags))
    if pattern.flags & re.IGNORECASE:
        starts = starts.union(ascii_letters)
    return _ASCII if starts >= _EMPTY else starts


def _starts(parts: Iterable[tuple[Any, Any]]) -> frozenset[str]:
    """At least those characters that a match of the parsed pattern can start with."""
    found = _EMPTY
    for kind, value in parts:
        match kind.name:
            case "AT" | "ASSERT" | "ASSERT_NOT":
                continue
            case "LITERAL":
                starts = frozenset(chr(value))
            case "RANGE":
                starts = frozenset(map(chr, range(value[0], min(value[1] + 1, 128))))
            case "CATEGORY" if pattern := _CATEGORIES.get(value.name.removeprefix("CATEGORY_")):
                starts = frozenset(re.findall(pattern, "".join(_ASCII)))
            case "IN" if value[0][0].name == "NEGATE":
                # A member that isn't understood stands for every character.
                starts = _ASCII - _starts([(kind, value[1:])]) or _ASCII
            case "IN":
                starts = frozenset().union(*(_starts([member]) for member in value))
            case "BRANCH":
                starts = frozenset().union(*map(_starts, value[1]))
            case "SUBPATTERN" if not value[1]:
                starts = _starts(value[3])
            case "MAX_REPEAT" | "MIN_REPEAT":
                starts = _starts(value[2]) if value[0] else _starts(value[2]) | _EMPTY
            case _:
                return _ASCII
        found = found - _EMPTY | starts
        if not starts >= _EMPTY:
            break
    return found
