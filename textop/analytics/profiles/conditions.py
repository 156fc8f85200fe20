"""Every condition that a profile may use, without a column of rows for each.

An atom is a term, a category or a narrow bin. A condition is a set of atoms that share no row, or
the opposite of one, so a sum over its rows is a sum of sums over atoms.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csc_array, csr_array

from textop.analytics.outcome import one_hot
from textop.analytics.variables import MISSING, Categories, Numbers, Terms, Variable, spell_number

_STEPS = 40  # quantiles at which a number may be cut
_ROUND_SIZES = (10, 5, 2, 1)
_COMMON = 0.1  # the share of rows from which it is worth saying that a row lacks something


class Condition(NamedTuple):
    label: str
    field: str
    atoms: range
    subject: int
    """The first atom of the term or variable. A profile has one condition on each at most."""
    is_negated: bool = False
    is_term: bool = False


@dataclass(frozen=True, eq=False)
class Conditions:
    all: list[Condition]
    atoms: csc_array
    """Rows × atoms."""

    @classmethod
    def of(cls, variables: Sequence[Variable], least_rows: int) -> Conditions:
        found, parts, start = [], [], 0
        for variable in variables:
            if isinstance(variable, Terms):
                atoms, own = _of_terms(variable, least_rows)
            elif isinstance(variable, Categories):
                atoms, own = _of_levels(variable, least_rows)
            else:
                atoms, own = _of_numbers(variable)
            found += [
                c._replace(
                    atoms=range(start + c.atoms.start, start + c.atoms.stop),
                    subject=start + c.subject,
                )
                for c in own
            ]
            parts.append(atoms)
            start += atoms.shape[1]
        return cls(found, sparse.hstack(parts, format="csc", dtype=np.float64))

    @cached_property
    def subjects(self) -> np.ndarray:
        return np.array([condition.subject for condition in self.all], int)

    def rows(self, chosen: Sequence[int]) -> np.ndarray:
        """Whether each row meets all of the chosen conditions."""
        meets, offsets = np.ones(self.atoms.shape[0], bool), self.atoms.indptr
        for condition in map(self.all.__getitem__, chosen):
            has, atoms = np.zeros(len(meets), bool), condition.atoms
            has[self.atoms.indices[offsets[atoms.start] : offsets[atoms.stop]]] = True
            meets &= has != condition.is_negated
        return meets

    def in_reading_order(self, chosen: Sequence[int]) -> tuple[int, ...]:
        """Terms first, then other fields, and last what rows lack."""
        return tuple(
            sorted(chosen, key=lambda at: (self.all[at].is_negated, not self.all[at].is_term, at))
        )

    def sums(self, rows: np.ndarray, values: csr_array) -> np.ndarray:
        """Conditions × columns of `values`, added up over those of `rows` that meet each."""
        sums = self._membership @ (values[rows].T @ self._by_row[rows]).toarray().T
        sums[self._negated] = values[rows].sum(axis=0) - sums[self._negated]
        return np.asarray(sums)

    @cached_property
    def _by_row(self) -> csr_array:
        return self.atoms.tocsr()

    @cached_property
    def _negated(self) -> np.ndarray:
        return np.flatnonzero([condition.is_negated for condition in self.all])

    @cached_property
    def _membership(self) -> csr_array:
        atoms = np.array([atom for condition in self.all for atom in condition.atoms], int)
        offsets = np.cumsum([0, *(len(condition.atoms) for condition in self.all)])
        shape = len(self.all), self.atoms.shape[1]
        return csr_array((np.ones(len(atoms)), atoms, offsets), shape)


def _of_terms(variable: Terms, least_rows: int) -> tuple[csc_array, list[Condition]]:
    kept = np.flatnonzero(np.diff(variable.present.indptr) >= least_rows)
    atoms, field, found = variable.present[:, kept], variable.field, []
    for at, share in enumerate(np.diff(atoms.indptr) / atoms.shape[0]):
        term, only = variable.terms[kept[at]], range(at, at + 1)
        found.append(Condition(f'{field} has "{term}"', field, only, at, is_term=True))
        if share >= _COMMON:
            found.append(Condition(f'{field} lacks "{term}"', field, only, at, is_negated=True))
    return atoms, found


def _of_levels(variable: Categories, least_rows: int) -> tuple[csc_array, list[Condition]]:
    field, values, found = variable.field, variable.values, []
    rows = np.bincount(variable.codes, minlength=len(values))
    for at in np.flatnonzero(rows >= least_rows).tolist():
        value, only = "missing" if values[at] == MISSING else values[at], range(at, at + 1)
        found.append(Condition(f"{field} is {value}", field, only, 0))
        if rows[at] >= _COMMON * rows.sum() and np.count_nonzero(rows) > 2:
            found.append(Condition(f"{field} is not {value}", field, only, 0, is_negated=True))
    known = len(values) - (values[-1] == MISSING)
    if variable.is_ordered:
        ends = np.unique(np.linspace(0, known - 1, _STEPS + 1).round().astype(int)).tolist()
        found += [
            Condition(f"{field} is {values[a]} to {values[b]}", field, range(a, b + 1), 0)
            for a, b in combinations(ends, 2)
        ]
    return one_hot(variable.codes, len(values)).tocsc(), found


def _of_numbers(variable: Numbers) -> tuple[csc_array, list[Condition]]:
    is_missing = np.isnan(variable.values)
    # A field's own number is cut finely, and each of a block's many columns coarsely.
    steps = _STEPS if variable.feature == variable.field else _STEPS // 4
    cuts = dict(_round_cuts(variable.values[~is_missing], steps))
    names = [cuts[cut] for cut in sorted(cuts)]
    bins, label = len(names) + 1, variable.label
    codes = np.where(is_missing, bins, np.searchsorted(sorted(cuts), variable.values))
    # One-sided conditions come first, and so win a tie.
    spans = {range(at + 1): f"{label} <= {name}" for at, name in enumerate(names)}
    spans |= {range(at + 1, bins): f"{label} > {name}" for at, name in enumerate(names)}
    for low, high in combinations(range(len(names)), 2):
        spans[range(low + 1, high + 1)] = f"{label} in ({names[low]}, {names[high]}]"
    spans[range(bins, bins + 1)] = f"{label} is missing"
    found = [Condition(text, variable.field, atoms, 0) for atoms, text in spans.items()]
    return one_hot(codes, bins + 1).tocsc(), found


def _round_cuts(numbers: np.ndarray, steps: int) -> Iterator[tuple[float, str]]:
    """The roundest number between each quantile and the next, exactly as it is spelt."""
    if not len(numbers):
        return
    ends = np.unique(np.quantile(numbers, np.linspace(0, 1, steps + 1), method="lower"))
    for low, high in pairwise(ends.tolist()):
        power = 10.0 ** np.floor(np.log10(high - low))
        cuts = (np.ceil(low / (size * power)) * size * power + 0.0 for size in _ROUND_SIZES)
        # A value that many rows have is a natural place to cut, round or not.
        is_common = np.mean(numbers == low) >= 0.5 / steps
        cut = low if is_common else next((cut for cut in cuts if cut < high), low)
        name = repr(low).removesuffix(".0") if cut == low else spell_number(cut, power)
        yield float(name), name
