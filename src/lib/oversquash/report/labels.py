"""How the page writes node labels, so that no two look alike."""

from collections import Counter
from collections.abc import Hashable, Iterable
from os.path import commonprefix

_LONGEST = 48
_START, _EXCERPT = 14, 28  # a longer label keeps this much of its start, and of what sets it apart


def _visible(label: Hashable) -> str:
    """Write a label as it is, or in quotes if a page would hide some of it."""
    text = str(label)
    plain = text.isprintable() and text.split(" ") == text.split()
    return text if plain else repr(text)


def _shortened(text: str, others: Iterable[str]) -> str:
    """Keep a text's start, and the place at which it parts from the one that is most like it."""
    shared = (commonprefix([text, other]) for other in others if other != text)  # noqa: RUF071  (not paths)
    parting = max(map(len, shared), default=len(text))
    start = min(parting - _EXCERPT // 2, len(text) - _EXCERPT)
    if start <= _START:
        return f"{text[: _START + _EXCERPT]}…"
    stop = start + _EXCERPT
    ending = "…" if stop < len(text) else ""
    return f"{text[:_START]}…{text[start:stop]}{ending}"


class Names:
    """The texts of the labels that a page names.

    Attributes
    ----------
    full : dict
        Each label's whole text.
    short : dict
        The same, but a long text is cut, and followed by its number in ``long``.
    long : list
        The texts that were cut, which the page lists from 1.
    """

    def __init__(self, labels: Iterable[Hashable]) -> None:
        texts = {label: _visible(label) for label in labels}
        uses = Counter(texts.values())
        # The number 7 and the text "7" are two nodes.
        self.full = {label: text if uses[text] == 1 else repr(label) for label, text in texts.items()}
        long = {label: text for label, text in self.full.items() if len(text) > _LONGEST}
        self.long = list(long.values())
        self.short = dict(self.full)
        for number, (label, text) in enumerate(long.items(), 1):
            self.short[label] = f"{_shortened(text, self.long)} [{number}]"
