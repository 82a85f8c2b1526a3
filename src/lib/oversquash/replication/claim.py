"""A claim, its checks, and the one rule that turns them into a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

REPRODUCED, CAVEAT, NOT_REPRODUCED = VERDICTS = ("reproduced", "reproduced with a caveat", "not reproduced")
HOLDS, FAILS = "holds", "does not hold"
TORI, BALLA = PAPERS = ("Tori et al. (2024)", "Balla (2023)")
CHAMI, EXTENSION = "Chami et al. (2019)", "Extensions"

Tables = Callable[[str], pd.DataFrame]


class Check(NamedTuple):
    """One value or statement of a paper, beside ours. An extension leaves ``paper`` empty."""

    item: str
    paper: str
    ours: str
    agrees: bool


@dataclass(frozen=True)
class Claim:
    """A table, figure, lemma or statement, with the checks that we made of it.

    Attributes
    ----------
    source, where, statement
        The paper, the place in it, and what it says there.
    rule
        When a check counts as agreeing.
    chapter
        The chapter that discusses it.
    tables
        The stored tables that the checks read. With none, they are computed on the spot.
    caveat
        An assumption or a departure of ours that limits the comparison. It rules out a plain "reproduced".
    note
        A remark with no bearing on the verdict.
    """

    source: str
    where: str
    statement: str
    rule: str
    checks: Sequence[Check]
    chapter: int
    tables: tuple[str, ...] = ()
    caveat: str = ""
    note: str = ""

    def __post_init__(self) -> None:
        if not self.checks:
            raise ValueError(f"The claim {self.statement!r} has no checks, so it can have no verdict.")

    @property
    def agreeing(self) -> int:
        """The number of checks that agree."""
        return sum(bool(check.agrees) for check in self.checks)

    @property
    def verdict(self) -> str:
        """The verdict: plain if all checks agree with no caveat, and with a caveat if more than half do.

        An extension has no paper to agree with. It holds if all of its checks do.
        """
        everything = self.agreeing == len(self.checks)
        if self.source == EXTENSION:
            return HOLDS if everything else FAILS
        if everything and not self.caveat:
            return REPRODUCED
        return CAVEAT if 2 * self.agreeing > len(self.checks) else NOT_REPRODUCED

    @property
    def command(self) -> str:
        """The command that recomputes our values."""
        return f"oversquash replicate {' '.join(self.tables)}" if self.tables else "oversquash scorecard"

    def __str__(self) -> str:
        return f"{self.where}: {self.verdict} ({self.agreeing} of {len(self.checks)}). {self.statement}"


def equal(item: str, paper: object, ours: object, form: str = "") -> Check:
    """Check that two values are the same when both are written in this format."""
    theirs, mine = format(paper, form), format(ours, form)
    return Check(item, theirs, mine, theirs == mine)


def within(item: str, paper: float, low: float, high: float, form: str = ",.0f") -> Check:
    """Check that a paper's value lies in our range."""
    ends = dict.fromkeys([format(low, form), format(high, form)])
    return Check(item, format(paper, form), " to ".join(ends), low <= paper <= high)


SAME_EFFECT = "Our effect has the sign of the paper's, and at least half of its size."


def same_effect(item: str, paper: float, ours: float, form: str = "+.2f") -> Check:
    """Check a difference by the rule ``SAME_EFFECT``."""
    return Check(item, format(paper, form), format(ours, form), ours / paper >= 0.5)
