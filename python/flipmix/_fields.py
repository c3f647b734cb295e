"""JSON as attributes, tables and NumPy arrays."""

from typing import TYPE_CHECKING, Any, SupportsIndex

import numpy as np

if TYPE_CHECKING:
    import pandas


class Fields(dict[str, Any]):
    """A dict whose entries are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"there is no field {name!r}, only {', '.join(self)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class Table(list[Fields]):
    """A list of rows. `table.tv` and `table["tv"]` give a column as an array, with NaN for a missing number."""

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        return list({name: None for row in self for name in row})

    def __getitem__(self, key: SupportsIndex | slice | str) -> Any:
        if not isinstance(key, str):
            return super().__getitem__(key)
        if key not in self.columns:
            raise KeyError(key)
        return _array([row.get(key) for row in self])

    def __getattr__(self, name: str) -> Any:
        if name not in self.columns:
            raise AttributeError(f"there is no column {name!r}, only {', '.join(self.columns)}")
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.columns]

    def to_pandas(self) -> "pandas.DataFrame":
        """The table as a DataFrame."""
        import pandas

        return pandas.DataFrame({name: self[name] for name in self.columns})


def converted(value: Any) -> Any:
    """A JSON value with its objects as Fields, its lists of them as Tables, and its lists of numbers as arrays."""
    if isinstance(value, dict):
        # JSON has no number for an infinite estimate.
        return Fields({name: float(entry) if name == "estimate" else converted(entry) for name, entry in value.items()})
    if not isinstance(value, list):
        return value
    if all(isinstance(entry, dict) for entry in value):
        return Table(map(converted, value))
    return _array(value) if _are_numbers(value) else [converted(entry) for entry in value]


def _are_numbers(values: list[Any]) -> bool:
    return all(value is None or type(value) in (int, float) for value in values)


def _array(values: list[Any]) -> Any:
    if _are_numbers(values):
        return np.array(values, dtype=float if None in values else None)
    if all(isinstance(value, bool) for value in values):
        return np.array(values)
    return np.fromiter(values, dtype=object, count=len(values))
