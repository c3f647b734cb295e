"""From a call's keywords to the values of a request."""

import difflib
import functools
import numbers
import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from . import _core, _data

PATHS = ("out", "coef_file")
"""The keywords that take nothing but a path."""
RESULTS = ("burnin", "fit")
"""Those that take an earlier result, or its folder."""
PAIR_LISTS = ("fixed", "missing")
"""Those that list some pairs of a graph's vertices."""
DATA = ("graph", "couplings", "polynomial", "fields", "attributes", "levels", "start_file", "weights", *PAIR_LISTS)
"""Those that take a path or an object."""
SITE_TARGETS = {"ising", "hardcore", "density"}
"""Those under which a graph holds the sites, and is no state."""


class Keyword(NamedTuple):
    help: str | None
    is_switch: bool


class UnknownKeyword(TypeError, ValueError):
    """A TypeError as in any Python call, and a ValueError as for every other bad argument here."""


@dataclass(frozen=True)
class Data:
    """An object in place of a file."""

    name: str
    """What errors call it."""
    content: _data.Content


@dataclass(frozen=True)
class Stored:
    """A result in place of its folder."""

    stored: bytes


@functools.cache
def keywords_of(command: str) -> dict[str, Keyword]:
    return {name: Keyword(text, is_switch) for name, text, is_switch in _core.keywords(command)}


def path_of(keyword: str, value: object) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError(f"`{keyword}` must be a path, not a {type(value).__name__}")
    return str(os.fspath(value))


class Values:
    """The values of one call. A keyword that is None, or a switch that is off, is not given."""

    def __init__(self, command: str, keywords: Mapping[str, Any]) -> None:
        self.given: dict[str, object] = {}
        self.labels: dict[str, Hashable] = {}
        """The user's own vertices, by the text that stands for each."""
        self.is_igraph = hasattr(keywords.get("graph"), "get_edgelist")
        self.notes: list[str] = []
        self._command = command
        self._keywords = keywords
        known = keywords_of(command)
        for keyword, value in keywords.items():
            if keyword not in known:
                nearest = "".join(f"; did you mean `{name}`?" for name in difflib.get_close_matches(keyword, known, 1))
                raise UnknownKeyword(f"flipmix.{command}() has no keyword `{keyword}`{nearest}")
            if value is not None and (not known[keyword].is_switch or _truth(keyword, value)):
                self.given[keyword] = self._value(keyword, value)

    def _value(self, keyword: str, value: Any) -> object:
        is_sweep = self._command == "sweep"
        if keyword in PATHS:
            return path_of(keyword, value)
        if keyword in RESULTS:
            return self._earlier(keyword, value)
        if keyword in ("graph", "couplings", "polynomial") and is_sweep and _are_several(value):
            return [self._source(keyword, each, f"[{place}]") for place, each in enumerate(value)]
        if keyword in DATA:
            return self._source(keyword, value)
        if keyword == "dyadic":
            if not isinstance(value, Mapping):
                raise ValueError('`dyadic` takes a dict by name, such as {"distance": matrix}')
            return {str(name): self._source(keyword, each, f"[{name!r}]") for name, each in value.items()}
        if keyword == "start":
            return self._start(value)
        # Only `sweep` takes several lattices, so elsewhere a sequence holds the sides of one.
        if keyword == "lattice" and not is_sweep and not isinstance(value, str):
            return [_plain(keyword, value)]
        return _plain(keyword, value)

    def _earlier(self, keyword: str, value: Any) -> object:
        if isinstance(value, str | os.PathLike):
            return path_of(keyword, value)
        if getattr(value, "command", None) != keyword:
            raise ValueError(f"`{keyword}` takes a result of flipmix.{keyword}(), or its folder")
        self.labels.update(value._origin.labels)
        self.is_igraph |= value._origin.is_igraph
        return Stored(value._reply.stored())

    def _start(self, value: Any) -> object:
        if isinstance(value, str | numbers.Number):
            return _plain("start", value)
        if self._command == "burnin" and _lists_starts(value):
            return [self._start(each) for each in value]
        return value if isinstance(value, os.PathLike) else self._source("start", value)

    def _source(self, keyword: str, value: Any, place: str = "") -> object:
        if isinstance(value, str | os.PathLike):
            return path_of(keyword, value)
        try:
            content = self._content(keyword, value)
        except (TypeError, ValueError) as error:
            raise ValueError(f"`{keyword}`{place} cannot take this {type(value).__name__}: {error}") from None
        if keyword in ("graph", "couplings") and isinstance(content, _data.Graph):
            self.labels.update(content.labels)
        return Data(f"`{keyword}`{place}", content)

    def _content(self, keyword: str, value: Any) -> _data.Content:
        if keyword == "attributes":
            return _data.of_attributes(value)
        if keyword == "polynomial":
            return self._polynomial(value)
        if keyword == "levels":
            return _data.of_numbers([float(ratio) for ratio in value])
        is_start = keyword in ("start", "start_file")
        if keyword in ("weights", "fields") or (is_start and not _data.is_graph(value) and not self._has_graphs()):
            return _data.of_numbers(value)
        if keyword == "couplings" and (vartype := _data.vartype_of(value)):
            return self._dimod(value, vartype)
        return _data.of_pairs(value, may_list_edges=keyword in ("graph", *PAIR_LISTS) or is_start)

    def _polynomial(self, value: Any) -> _data.Content:
        terms = _data.terms_of(value)
        if vartype := _data.vartype_of(value):
            self._take_coding(vartype)
        self._note_offset(sum(coefficient for sites, coefficient in terms if not sites))
        self.labels.update({str(site): site for sites, _ in terms for site in sites})
        # dimod favours a low sum and flipmix a high one.
        return _data.of_terms([(sites, -value if vartype else value) for sites, value in terms if sites])

    def _take_coding(self, vartype: str) -> None:
        coding = "01" if vartype == "BINARY" else "pm1"
        if self.given.setdefault("spins", self._keywords.get("spins") or coding) != coding:
            raise ValueError(f'it has spins="{coding}", and `spins` or another model says otherwise')

    def _note_offset(self, offset: float) -> None:
        if offset:
            self.notes.append(f"note: the offset of {offset:g} changes no chance, and the energy leaves it out")

    def _dimod(self, model: Any, vartype: str) -> _data.Content:
        self._take_coding(vartype)
        self._note_offset(getattr(model, "offset", 0))
        if not hasattr(model, "nodes"):
            return _data.of_dimod_model(model)
        if self._keywords.get("fields") is None:
            self.given["fields"] = _data.bias_name(model)
        return _data.of_dimod_graph(model)

    def _has_graphs(self) -> bool:
        """Whether the model's states are graphs."""
        given = {keyword for keyword, value in self._keywords.items() if value is not None}
        return bool(given & {"vertices", "graph", "attributes", *RESULTS}) and not given & SITE_TARGETS


def _truth(keyword: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"`{keyword}` must be True or False, not {value!r}")
    return bool(value)


def _are_several(value: object) -> bool:
    """Whether a list holds graphs, and not the edges or the rows of one."""

    def is_whole(entry: Any) -> bool:
        is_nested = isinstance(entry, list) and all(isinstance(row, tuple | list) for row in entry)
        is_matrix = getattr(entry, "ndim", None) == 2
        return isinstance(entry, str | os.PathLike | Mapping) or _data.is_graph(entry) or is_matrix or is_nested

    return isinstance(value, list | tuple) and all(map(is_whole, value))


def _lists_starts(value: Any) -> bool:
    """Whether a sequence holds several starts, and not the values of one. No start may be listed twice."""
    if isinstance(value, np.ndarray):
        return value.ndim == 1 and _lists_starts(value.tolist())
    if not isinstance(value, list | tuple | range | set):
        return False
    if all(isinstance(entry, numbers.Real) for entry in value):
        return len(set(value)) == len(value) and min(value, default=0) >= 0
    return not all(isinstance(entry, list | tuple) for entry in value)


def _plain(keyword: str, value: Any) -> object:
    """A number or some text, or a list or a dict of those, in Python's own types."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, str | bool):
        return value
    if isinstance(value, numbers.Real):
        return int(value) if isinstance(value, numbers.Integral) else float(value)
    if hasattr(value, "items") and keyword in ("coef", "target_stats"):
        return {str(name): _plain(keyword, entry) for name, entry in value.items()}
    if isinstance(value, Iterable) and not isinstance(value, Mapping | bytes):
        return [_plain(keyword, entry) for entry in value]
    raise ValueError(f"`{keyword}` cannot take a {type(value).__name__} here")
