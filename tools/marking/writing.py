"""What a student wrote for a reader: the answers, wherever they were typed, and their pictures."""

import base64
import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from marking.cells import Placed, is_manual, label

PLACEHOLDER = "YOUR ANSWER HERE"
SUFFIXES = {"image/png": "png", "image/jpeg": "jpg", "image/gif": "gif", "image/webp": "webp"}
INLINE_PICTURE = re.compile(r"data:(image/[\w.+-]+);base64,([A-Za-z0-9+/=]+)")  # as Colab pastes one
ANY_PICTURE = re.compile(r"!\[.*?\]\(|<img\b", re.IGNORECASE)


@dataclass
class Writing:
    """The text by question, the text that belongs to no question, and the pictures by file name."""

    answers: dict[str, str] = field(default_factory=dict)
    other: str = ""
    pictures: dict[str, bytes] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def keep(self, kind: str, encoded: str) -> str:
        """Keep a picture, and return its name. A kind that can hold a script, such as SVG, is not kept."""
        if kind not in SUFFIXES:
            return "see the notebook"
        try:
            content = base64.b64decode(encoded)
        except ValueError:
            return "a damaged picture"
        name = f"{hashlib.sha256(content).hexdigest()[:12]}.{SUFFIXES[kind]}"
        self.pictures[name] = content
        return name

    def with_pictures(self, cell: NotebookNode, text: str) -> str:
        """Keep the pictures that a cell shows, and put their names into its text."""
        text = INLINE_PICTURE.sub(lambda picture: self.keep(picture[1], picture[2]), text)
        for link, forms in cell.get("attachments", {}).items():
            for kind, encoded in forms.items():
                name = self.keep(kind, encoded)
                if f"attachment:{link}" in text:
                    text = text.replace(f"attachment:{link}", name)
                else:
                    text += f"\n![]({name})"
        for output in cell.get("outputs", []):
            for kind, encoded in output.get("data", {}).items():
                if kind.startswith("image/"):
                    text += f"\n![]({self.keep(kind, encoded)})"
        return text


def _is_question(place: Placed) -> bool:
    return place.ours is not None and is_manual(place.ours) and is_solution(place.ours)


def _original(cell: NotebookNode | None, prompts: list[str]) -> str:
    """Return the text of ours that a cell began as, or "" if it shares less than half of any."""
    if cell is None or cell.cell_type == "code":
        return ""
    for prompt in prompts:
        kept = [line for line in prompt.splitlines() if line in cell.source]
        if 2 * len("".join(kept)) > len(prompt):
            return prompt
    return ""


def _additions(text: str, original: str) -> str:
    """Return what was typed into a text of ours."""
    for line in original.splitlines():
        text = text.replace(line, "", 1)
    return text.replace(PLACEHOLDER, "")


def _is_prose(cell: NotebookNode) -> bool:
    """Tell whether a code cell holds only comments, or text under a cell magic."""
    lines = cell.source.strip().splitlines()
    only_comments = all(line.lstrip().startswith("#") for line in lines if line.strip())
    return only_comments or lines[0].startswith(("%%markdown", "%%latex", "%%html"))


def _question_beside(places: list[Placed], is_added: list[bool], index: int) -> str | None:
    """Name the answer cell that a cell follows or precedes, with only added cells between the two."""
    above = [places[other] for other in range(index) if not is_added[other]]
    below = [places[other] for other in range(index + 1, len(places)) if not is_added[other]]
    neighbours = below[:1]  # a text of ours asks the question below it
    if is_added[index]:
        neighbours = above[-1:] + below[:1]
    return next((label(place.ours) for place in neighbours if _is_question(place)), None)


def collect(released: NotebookNode, places: list[Placed]) -> Writing:
    """Gather all of the student's text. What stands beside an answer cell joins that answer."""
    prompts = [cell.source for cell in released.cells if cell.cell_type != "code" and not is_solution(cell)]
    originals = [_original(place.theirs, prompts) for place in places]
    is_added = [place.ours is None and not text for place, text in zip(places, originals, strict=True)]

    writing, texts = Writing(), defaultdict(list)
    for index, place in enumerate(places):
        cell = place.theirs
        if cell is None:
            continue
        question = label(place.ours) if _is_question(place) else _question_beside(places, is_added, index)
        is_part_of_answer = _is_question(place) or (is_added[index] and question is not None)
        if cell.cell_type != "code" or is_part_of_answer:
            text = _additions(cell.source, originals[index])
        elif is_added[index]:
            text = cell.source if _is_prose(cell) else ""  # code is run instead, but it may show a picture
        else:
            continue
        text = writing.with_pictures(cell, text).strip()
        if text:
            texts[question].append(text)

    writing.other = "\n\n".join(texts.pop(None, []))
    writing.answers = {question: "\n\n".join(parts) for question, parts in texts.items()}
    questions = dict.fromkeys(label(place.ours) for place in places if _is_question(place))
    blank = [question for question in questions if question not in writing.answers]
    if blank:
        writing.problems.append(f"no answer was found for {', '.join(blank)}")
    if writing.other:
        writing.problems.append("there is text outside the answers")
    for question, text in [*writing.answers.items(), ("other_text", writing.other)]:
        if ANY_PICTURE.search(text):
            writing.problems.append(f"{question} has a picture")
    return writing
