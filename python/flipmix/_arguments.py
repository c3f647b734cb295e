"""From a call's keywords to a command's arguments."""

import difflib
import functools
import numbers
import os
import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from . import _core, _files

PATHS = ("out", "burnin", "coef_file")
"""The keywords that take nothing but a path."""
DATA = ("graph", "attributes", "couplings", "levels")
"""Those that take a path or an object."""


class Flag(NamedTuple):
    help: str
    is_switch: bool


class UnknownKeyword(TypeError, ValueError):
    """A TypeError as in any Python call, and a ValueError as for every other bad argument here."""


@functools.cache
def flags_of(command: str) -> dict[str, Flag]:
    """A command's flags, by their keywords."""
    flags = _core.flags(command)
    return {name.replace("-", "_"): Flag(text, is_switch) for name, text, is_switch in flags if name != "json"}


def in_python(text: str) -> str:
    """Help or a summary, with its flags as keywords."""
    return re.sub(r"(?<!\S)--([a-z][a-z-]*)", lambda flag: "`" + flag[1].replace("-", "_") + "`", text)


class Arguments:
    """The arguments of one command. Objects go into files in `scratch`."""

    def __init__(self, command: str, scratch: Path) -> None:
        self.labels: dict[str, Hashable] = {}
        """The user's own vertices, by the text that stands for each."""
        self._command = command
        self._scratch = scratch
        self._words: list[str] = []

    def words(self, folders: Sequence[object]) -> list[str]:
        return [self._command, *self._words, "--", *(_path("folder", folder) for folder in folders)]

    def add(self, keyword: str, value: Any) -> None:
        flags = flags_of(self._command)
        if keyword not in flags:
            nearest = "".join(f"; did you mean `{name}`?" for name in difflib.get_close_matches(keyword, flags, 1))
            raise UnknownKeyword(f"flipmix.{self._command}() has no keyword `{keyword}`{nearest}")
        if value is None:
            return
        if flags[keyword].is_switch:
            if _truth(keyword, value):
                self._words.append(_flag(keyword))
        elif keyword in PATHS or (keyword in DATA and isinstance(value, str | os.PathLike)):
            self._set(keyword, _path(keyword, value))
        elif keyword in DATA:
            self._set(keyword, self._written(keyword, value))
        elif keyword == "dyadic":
            self._add_covariates(value)
        elif keyword == "coef" and hasattr(value, "items"):
            self._set("coef_file", self._written(keyword, value))
        else:
            self._set(keyword, self._spelled(keyword, value))

    def _set(self, keyword: str, text: str) -> None:
        word = f"{_flag(keyword)}={text}"
        # An object may say what a keyword says too.
        if word not in self._words:
            self._words.append(word)

    def _written(self, keyword: str, value: Any, name: str = "") -> str:
        path = self._scratch / (name or keyword)
        written = _files.write(keyword, value, path)
        if keyword != "dyadic":
            self.labels.update(written.labels)
            if written.has_header:
                self._set("header", "yes")
        if written.is_binary is not None:
            self._set("spins", "01" if written.is_binary else "pm1")
        return str(path)

    def _add_covariates(self, covariates: object) -> None:
        if not isinstance(covariates, Mapping) or any("=" in str(name) for name in covariates):
            raise ValueError('`dyadic` takes a dict of names without "=", such as {"distance": matrix}')
        for number, (name, matrix) in enumerate(covariates.items()):
            is_path = isinstance(matrix, str | os.PathLike)
            path = _path("dyadic", matrix) if is_path else self._written("dyadic", matrix, f"dyadic[{number}]")
            self._set("dyadic", f"{name}={path}")

    def _spelled(self, keyword: str, value: Any) -> str:
        if keyword == "header" and not isinstance(value, str):
            return "yes" if _truth(keyword, value) else "no"
        # Only `sweep` takes several lattices, so elsewhere a sequence holds the sides of one.
        if keyword == "lattice":
            return _joined(keyword, value, ",x" if self._command == "sweep" else "x")
        return _joined(keyword, value, "/" if keyword == "shard" else ",")


def _flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def _truth(keyword: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"`{keyword}` must be True or False, not {value!r}")
    return bool(value)


def _path(keyword: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"`{keyword}` must be a path, not a {type(value).__name__}")
    return str(os.fspath(value))


def _joined(keyword: str, value: object, separators: str) -> str:
    """A number, some text, or a sequence with one separator for each level of nesting."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return str(value) if isinstance(value, numbers.Integral) else repr(float(value))
    if separators and isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        return separators[0].join(_joined(keyword, entry, separators[1:]) for entry in value)
    raise ValueError(f"`{keyword}` cannot take a {type(value).__name__} here")
