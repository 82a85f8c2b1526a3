"""What a reader does in a browser tab, with a finger, a mouse or a keyboard. For book_checks.py."""

import pytest
from playwright.sync_api import expect

DEVICES = {
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True},
    "laptop": {"viewport": {"width": 1366, "height": 768}},
}
CONTROLS = "summary, input, select, button.enlarge"
FOCUSED = """controls => {
    const element = document.activeElement;
    const article = document.querySelector("article");
    if (article.contains(element)) return element.matches(controls) ? element.tagName : null;
    return article.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING ? "end" : null;
}"""


def press(tab, target):
    """Use a finger on a phone, and the mouse on a laptop."""
    if is_phone(tab):
        target.tap()
    else:
        target.click()


def is_phone(tab):
    return tab.viewport_size == DEVICES["phone"]["viewport"]


def visit(tab, address):
    tab.goto(address)
    tab.evaluate("window.MathJax?.startup?.promise")  # typesetting moves everything


def open_every_fold(tab):
    """Press the words of each closed title, outer ones first. Each must open its own box, and no other."""
    folds = tab.locator("article details")
    for fold in folds.all():
        if fold.get_attribute("open") is None:
            before = tab.locator("article details[open]").count()
            press(tab, fold.locator("summary").first)
            expect(fold).to_have_attribute("open", "")
            expect(tab.locator("article details[open]")).to_have_count(before + 1)


def tab_to(tab, target):
    """Press Tab until the target has the focus."""
    element = target.element_handle()
    for _ in range(500):
        tab.keyboard.press("Tab")
        if element.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"The keyboard never reaches {target}")


def toggle_fold(tab, summary):
    fold = summary.locator("..")
    was_open = fold.evaluate("fold => fold.open")
    tab.keyboard.press("Enter")
    expect(fold).to_have_js_property("open", not was_open)
    if was_open:
        tab.keyboard.press("Enter")


def move_slider(tab, slider):
    figure = slider.locator("xpath=ancestor::div[1]")
    steps = int(slider.get_attribute("max")) + 1
    pictures = set()
    for step in range(steps):
        expect(slider).to_have_value(str(step))
        pictures.add(figure.locator("svg:visible").inner_html())
        tab.keyboard.press("ArrowRight")
    assert len(pictures) == steps


def enlarge_figure(tab, button):
    source = button.locator("img").evaluate("image => image.src")
    tab.keyboard.press("Enter")
    large = tab.locator("dialog[open] img")
    expect(large).to_have_attribute("src", source)
    assert large.evaluate("async image => (await image.decode(), image.width >= image.naturalWidth)")
    tab.keyboard.press("Escape")
    expect(large).to_have_count(0)


def work_every_control(tab):
    """Go down the page with Tab, and work each control of the article. All must take the focus."""
    count = tab.locator("article").locator(CONTROLS).count()
    actions = {"SUMMARY": toggle_fold, "INPUT": move_slider, "BUTTON": enlarge_figure}
    tab.keyboard.press("Tab")
    tab.keyboard.press("Enter")  # on "Skip to main content"
    worked = 0
    while worked < count:
        tab.keyboard.press("Tab")
        kind = tab.evaluate(FOCUSED, CONTROLS)
        assert kind != "end", f"The keyboard reaches only {worked} of {count} controls"
        if kind is not None:
            actions[kind](tab, tab.locator(":focus"))
            worked += 1
