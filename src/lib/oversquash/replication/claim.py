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
    """One value or statement of a paper, beside ours.

    Parameters
    ----------
    item : str
        What is compared, such as a benchmark's name.
    paper : str
        The paper's value, as text. An extension leaves it empty.
    ours : str
        Our value, as text.
    agrees : bool
        Whether the two agree by the claim's rule.

    See Also
    --------
    oversquash.replication.scorecard.Claim : A statement with its checks.

    Notes
    -----
    The :doc:`scorecard </book/scorecard>` shows each check as a row of its claim's card.

    Examples
    --------
    >>> from oversquash.replication.scorecard import Check
    >>> Check("Wisconsin", paper="1,703", ours="362", agrees=False).agrees
    False
    """

    item: str
    paper: str
    ours: str
    agrees: bool


@dataclass(frozen=True)
class Claim:
    """A table, figure, lemma or statement, with the checks that we made of it.

    Parameters
    ----------
    source : str
        The paper: ``TORI``, ``BALLA`` or ``CHAMI`` from this module, or ``EXTENSION`` for the book itself.
    where : str
        The place in the paper.
    statement : str
        What the paper says there.
    rule : str
        When a check counts as agreeing.
    checks : sequence of Check
        One or more checks.
    chapter : int
        The chapter that discusses it.
    tables : tuple of str, default ()
        The stored tables that the checks read. With none, they are computed on the spot.
    caveat : str, default ""
        An assumption or a departure of ours that limits the comparison. It rules out a plain "reproduced".
    note : str, default ""
        A remark with no bearing on the verdict.

    See Also
    --------
    oversquash.replication.scorecard.claims : All the claims that the book checks.

    Notes
    -----
    The :doc:`scorecard </book/scorecard>` explains the verdicts.

    Examples
    --------
    >>> from oversquash.replication.scorecard import TORI, Check, Claim
    >>> checks = [Check("Texas", paper="135", ours="135", agrees=True)]
    >>> claim = Claim(TORI, "Appendix C.1", "The number of nodes.", "Equal.", checks, chapter=5)
    >>> print(claim)
    Appendix C.1: reproduced (1 of 1). The number of nodes.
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
