// Runs in a page of the book, for book_checks.py, and returns a list of what is wrong with it.
async () => {
  const article = document.querySelector("article") ?? document.querySelector("main") ?? document.body;
  const all = (selector) => [...article.querySelectorAll(selector)];
  const faults = [];
  const report = (fault, text) => faults.push(`${fault}: ${text.trim().slice(0, 80)}`);

  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  for (const animation of document.getAnimations()) animation.cancel();

  for (const formula of all(".math")) {
    // MathJax shows an unknown command in red, and goes on.
    const wrong = formula.querySelector("mjx-merror, mjx-mtext[style*='red']");
    if (wrong || !formula.querySelector("mjx-container")) report("not typeset", formula.textContent);
  }

  for (const image of all("img")) {
    const name = image.src.split("/").pop();
    await image.decode().catch(() => report("figure does not load", name));
    // Sphinx fills a missing description with the name of the file.
    if (!image.alt.trim() || image.alt.endsWith(name)) report("no alt text", name);
  }

  await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(done))));
  for (const box of all("*")) {
    const { overflowX, paddingRight } = getComputedStyle(box);
    const hidden = box.scrollWidth - parseFloat(paddingRight) - box.clientWidth;
    if (!["auto", "scroll"].includes(overflowX) || hidden <= 2 || !box.checkVisibility()) continue;
    const says = getComputedStyle(box, "::after").content.includes("Scroll");
    if (!says || box.tabIndex < 0) report("scrolls without a sign", `${box.className} ${box.textContent}`);
  }

  // A thing fits if no box cuts it off, up to the screen, or up to a box inside the article that scrolls.
  const fits = (box, element) => {
    for (; element !== article.parentElement; element = element.parentElement) {
      const overflow = getComputedStyle(element).overflowX;
      if (overflow === "visible") continue;
      const frame = element.getBoundingClientRect();
      const scrolls = ["auto", "scroll"].includes(overflow) && element !== article;
      if (box.left + element.scrollLeft < frame.left - 2) return false;
      if (box.right > frame.right + 2 && !scrolls) return false;
      if (scrolls) box = frame;
    }
    return box.left >= -2 && box.right <= innerWidth + 2;
  };
  for (const element of all("img, mjx-math")) {
    const text = element.alt ?? element.parentElement.textContent;
    if (!fits(element.getBoundingClientRect(), element.parentElement)) report("overflows", text);
  }
  const texts = document.createTreeWalker(article, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement: element } = texts.currentNode;
    if (!data.trim() || element.closest("mjx-container, script, style, .visually-hidden")) continue;
    const range = document.createRange();
    range.selectNode(texts.currentNode);
    const box = range.getBoundingClientRect();
    if (box.width && !fits(box, element)) report("overflows", data);
    if (!element.closest("pre, code") && /\$|:::|\{[a-z:]+\}`/.test(data)) report("raw markup", data);
  }
  if (document.documentElement.scrollWidth > innerWidth) report("overflows", "the page scrolls sideways");
  return faults;
}
