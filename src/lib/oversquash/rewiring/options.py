"""A method's options. Each is declared once, and its check, its signature and its text follow from that."""

import inspect
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import MISSING, field, fields
from numbers import Real
from typing import Any, NamedTuple, get_args

from oversquash._checks import choose, whole

REQUIRED = inspect.Parameter.empty


def option(
    default: object = MISSING,
    *,
    about: str,
    least: float = 0,
    choices: Sequence[str] = (),
    positional: bool = False,
) -> Any:  # noqa: ANN401  (it stands for a value of the field's own type)
    """Declare a field of a method, whose type is ``int``, ``float`` or ``str``, perhaps ``| None``.

    ``about`` is its text in the reference and in ``--help``. A number must be ``least`` or more, and a string
    one of the ``choices``.
    """
    details = {"about": about, "least": least, "choices": choices, "positional": positional}
    return field(default=default, kw_only=not positional, metadata={"option": details})


class Option(NamedTuple):
    """All that is known of one option."""

    name: str
    kind: type  # int, float or str
    may_be_none: bool
    default: object  # or REQUIRED
    about: str
    least: float
    choices: Sequence[str]
    positional: bool

    @property
    def text(self) -> str:
        """What it does, and what it may be."""
        return f"{self.about} One of {', '.join(self.choices)}." if self.choices else self.about

    def checked(self, value: object, method: str) -> object:
        """Return a value in its standard form, or raise an error that names the option."""
        if value is None and self.may_be_none:
            return None
        if self.kind is str:
            return choose(value, self.choices, f"{self.name} for {method}")
        if self.kind is int:
            return whole(value, self.name, int(self.least))
        if isinstance(value, Real) and not isinstance(value, bool) and float(value) >= self.least:  # nor NaN
            return value
        limit = f", {self.least:g} or more" if math.isfinite(self.least) else ""
        alternative = " or None" if self.may_be_none else ""
        raise ValueError(f"{self.name} must be a number{limit}{alternative}, not {value!r}.")

    def parameter(self) -> inspect.Parameter:
        """Return its place in a signature."""
        passed = (
            inspect.Parameter.POSITIONAL_OR_KEYWORD if self.positional else inspect.Parameter.KEYWORD_ONLY
        )
        annotation = self.kind | None if self.may_be_none else self.kind
        return inspect.Parameter(self.name, passed, default=self.default, annotation=annotation)

    def entry(self) -> str:
        """Return its entry among a docstring's parameters."""
        heading = f"{self.name} : {self.kind.__name__}"
        if self.default is None:
            heading += ", optional"
        elif self.default is not REQUIRED:
            heading += f", default {self.default!r}"
        return f"{heading}\n{textwrap.indent(textwrap.fill(self.text, 100), '    ')}"


def declared_options(method: type) -> list[Option]:
    """List a dataclass's options in order."""
    options = []
    for one in fields(method):
        if "option" in one.metadata:
            kinds = get_args(one.type) or (one.type,)
            default = REQUIRED if one.default is MISSING else one.default
            options.append(Option(one.name, kinds[0], type(None) in kinds, default, **one.metadata["option"]))
    return options


def bound_options(
    name: str, options: list[Option], /, *args: object, **keywords: object
) -> dict[str, object]:
    """Match a call's arguments to the options, or raise the error that a plain function would."""
    try:
        return inspect.Signature([one.parameter() for one in options]).bind(*args, **keywords).arguments
    except TypeError as error:
        known = ", ".join(one.name for one in options)
        raise TypeError(f"{name}(): {error}. Its options are: {known}.") from None


def with_sections(docstring: str | None, **sections: str) -> str:
    """Put sections into a docstring, between its description and the sections that it has."""
    text = inspect.cleandoc(docstring or "") + "\n\n"
    first_heading = re.search(r"^.+\n---+$", text, re.MULTILINE)
    cut = first_heading.start() if first_heading else len(text)
    added = "".join(f"{title}\n{'-' * len(title)}\n{body}\n\n" for title, body in sections.items())
    return (text[:cut] + added + text[cut:]).rstrip() + "\n"
