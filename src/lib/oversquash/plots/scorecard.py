"""The scorecard as a figure, and as cards that fit a phone."""

from __future__ import annotations

import re
from collections.abc import Iterable
from html import escape

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

from oversquash.plots.style import GREY, INK
from oversquash.replication.claim import (
    CAVEAT,
    EXTENSION,
    FAILS,
    HOLDS,
    NOT_REPRODUCED,
    PAPERS,
    REPRODUCED,
    VERDICTS,
    Claim,
)

# A verdict has a sign and a word as well as a colour. Each entry is the sign, the fill and the ink.
_LOOKS = {
    REPRODUCED: ("●", "#1b4965", "white"),
    CAVEAT: ("◐", "#bcd9ea", INK),
    NOT_REPRODUCED: ("○", "#f5c16c", INK),
    HOLDS: ("◆", "#dfe2e6", INK),
    FAILS: ("◇", "#f5c16c", INK),
}
_OPEN_UP_TO = 4
# The style travels with the cards, so that they look the same in the book, in Jupyter and in Colab.
_STYLE = f"""<style>
div.claim {{border: 1px solid {GREY}; border-radius: 6px; margin: 0 0 0.8em; padding: 0.6em 0.8em;
  overflow-wrap: anywhere; font-size: 0.95rem}}
div.claim p {{margin: 0.35em 0}}
div.claim header {{display: flex; flex-wrap: wrap; gap: 0.2em 1em; justify-content: space-between}}
div.claim .verdict {{border-radius: 1em; padding: 0.1em 0.7em; font-size: 0.85em}}
div.claim .aside, div.claim details {{font-size: 0.88em}}
div.claim summary {{cursor: pointer}}
div.claim table {{width: 100%; table-layout: fixed; font-size: 1em; font-variant-numeric: tabular-nums}}
div.claim table :is(td, th) {{text-align: left; white-space: normal; padding: 0.2em 0.4em}}
div.claim code {{white-space: normal; color: inherit; background: none}}
</style>"""


def _text(value: str) -> str:
    """Escape a value for HTML, and give its negative numbers a true minus sign."""
    return re.sub(r"(^|[ (])-", r"\1−", escape(value))


def _checks(claim: Claim) -> str:
    columns = ["item", "ours"] if claim.source == EXTENSION else ["item", "paper", "ours"]
    rows = ["".join(f'<th scope="col">{name.capitalize()}</th>' for name in columns)]
    for check in claim.checks:
        cells = {name: _text(getattr(check, name)) for name in columns}
        if not check.agrees:
            cells["ours"] = f"<b>{cells['ours']} ✗</b>"
        rows.append("".join(f"<td>{cell}</td>" for cell in cells.values()))
    details = "<details open>" if len(claim.checks) <= _OPEN_UP_TO else "<details>"
    return (
        f"{details}"
        f"<summary>Checks passed: {claim.agreeing} of {len(claim.checks)}</summary>"
        f"<p>Rule: {escape(claim.rule)}</p>"
        f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table></details>"
    )


def _card(claim: Claim) -> str:
    sign, fill, ink = _LOOKS[claim.verdict]
    asides = [f"<b>Caveat.</b> {escape(claim.caveat)}"] if claim.caveat else []
    asides += [escape(claim.note)] if claim.note else []
    asides += [f"Chapter {claim.chapter} · <code>{escape(claim.command)}</code>"]
    return (
        f'<div class="claim"><header><b>{escape(claim.where)}</b>'
        f'<span class="verdict" style="background: {fill}; color: {ink}">{sign} {claim.verdict}</span>'
        f"</header><p>{escape(claim.statement)}</p>{_checks(claim)}"
        + "".join(f'<p class="aside">{aside}</p>' for aside in asides)
        + "</div>"
    )


class Cards:
    """Claims that show as one card each in a notebook, and as one line each in plain text.

    Parameters
    ----------
    claims : iterable of Claim
        The claims, in the order in which to show them.

    See Also
    --------
    oversquash.replication.scorecard.claims : All the claims that the book checks.

    Notes
    -----
    The :doc:`scorecard </book/scorecard>` is made of these cards.

    Examples
    --------
    >>> from oversquash.plots.scorecard import Cards
    >>> from oversquash.replication.scorecard import TORI, Check, Claim
    >>> checks = [Check("Texas", paper="135", ours="135", agrees=True)]
    >>> claim = Claim(TORI, "Appendix C.1", "The number of nodes.", "Equal.", checks, chapter=5)
    >>> Cards([claim])
    Appendix C.1: reproduced (1 of 1). The number of nodes.
    """

    def __init__(self, claims: Iterable[Claim]) -> None:
        self.claims = list(claims)

    def __repr__(self) -> str:
        return "\n".join(map(str, self.claims))

    def _repr_html_(self) -> str:
        return _STYLE + "\n".join(map(_card, self.claims))


def tally(claims: Iterable[Claim]) -> Figure:
    """Plot how many of each paper's claims have each verdict.

    Parameters
    ----------
    claims : iterable of Claim
        Only those of Tori et al. and of Balla are counted.

    Returns
    -------
    matplotlib.figure.Figure
        One stacked bar for each paper.

    See Also
    --------
    oversquash.replication.scorecard.claims : All the claims that the book checks.

    Notes
    -----
    The :doc:`scorecard </book/scorecard>` opens with this figure.

    Examples
    --------
    >>> from oversquash.plots.scorecard import tally
    >>> from oversquash.replication.scorecard import TORI, Check, Claim
    >>> checks = [Check("Texas", paper="135", ours="135", agrees=True)]
    >>> claim = Claim(TORI, "Appendix C.1", "The number of nodes.", "Equal.", checks, chapter=5)
    >>> figure = tally([claim])
    """
    table = pd.DataFrame(
        [(c.source, c.verdict) for c in claims if c.source in PAPERS], columns=["paper", "is"]
    )
    counts = pd.crosstab(table.paper, table["is"]).reindex(
        table.paper.unique(), columns=VERDICTS, fill_value=0
    )
    figure, ax = plt.subplots(figsize=(4.8, 0.6 + 0.45 * len(counts)))
    starts = counts.cumsum(axis=1) - counts
    for verdict, widths in counts.items():
        _, fill, ink = _LOOKS[verdict]
        bars = ax.barh(
            counts.index, widths, left=starts[verdict], color=fill, edgecolor="white", label=verdict
        )
        ax.bar_label(bars, [str(width or "") for width in widths], label_type="center", color=ink)
    ax.invert_yaxis()
    ax.set_xticks([])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, columnspacing=1)
    return figure
