// What the theme leaves out for a narrow screen, a keyboard and a printer.

// A figure opens at its full size, where it can be scrolled, since a phone shrinks its labels.
function enlargeFigures() {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.setAttribute("aria-label", "Enlarged figure");
  dialog.innerHTML = '<button type="button">Close</button><div tabindex="0"><img alt=""></div>';
  dialog.addEventListener("click", () => dialog.close());
  document.body.append(dialog);

  for (const image of document.querySelectorAll("article .cell_output img")) {
    const button = document.createElement("button");
    button.type = "button";
    button.className = "enlarge";
    image.replaceWith(button);
    button.append(image, Object.assign(document.createElement("span"), { textContent: "Enlarge" }));
    button.addEventListener("click", () => {
      Object.assign(dialog.querySelector("img"), { src: image.src, alt: image.alt });
      dialog.showModal();
    });
  }
}

// What is too wide says that it scrolls, and takes the focus so that the arrow keys can scroll it.
async function markWhatScrolls() {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  const boxes = document.querySelectorAll(
    "article :is(span.math, div.math > mjx-container, pre, .output.text_html, .pst-scrollable-table-container)",
  );
  const isTooWide = (box) => {
    const content = box.matches("span.math") ? box.querySelector("mjx-math")?.offsetWidth : box.scrollWidth;
    const padding = parseFloat(getComputedStyle(box).paddingRight);
    return box.clientWidth > 0 && content - padding > box.clientWidth + 1;
  };
  // The sign changes the size of its box, so a box is judged again only once its width has changed.
  const markedAt = new Map();
  const mark = (box) => {
    if (markedAt.get(box) === box.offsetWidth) return;
    const scrolls = isTooWide(box);
    markedAt.set(box, scrolls ? box.offsetWidth : null);
    requestAnimationFrame(() => {
      box.classList.toggle("scrolls", scrolls);
      if (scrolls) box.tabIndex = 0;
    });
  };
  const observer = new ResizeObserver((changes) => changes.forEach((change) => mark(change.target)));
  boxes.forEach((box) => observer.observe(box));
}

// On a phone the contents lie over the page, and would hide the section that was chosen.
function closeContentsOnChoice() {
  const contents = document.getElementById("pst-secondary-sidebar-modal");
  contents?.addEventListener("click", (click) => click.target.closest("a") && contents.close());
}

function unfoldForPrinting() {
  let folded = [];
  addEventListener("beforeprint", () => {
    folded = [...document.querySelectorAll("article details:not([open], .hide)")];
    folded.forEach((fold) => (fold.open = true));
  });
  addEventListener("afterprint", () => folded.forEach((fold) => (fold.open = false)));
}

// The arrow that unfolds a part of the menu has no name of its own.
function nameMenuArrows() {
  for (const arrow of document.querySelectorAll(".bd-sidenav summary")) {
    arrow.setAttribute("aria-label", `Pages under ${arrow.closest("li").querySelector("a").textContent}`);
  }
}

addEventListener("DOMContentLoaded", nameMenuArrows);
addEventListener("DOMContentLoaded", closeContentsOnChoice);
addEventListener("DOMContentLoaded", enlargeFigures);
addEventListener("DOMContentLoaded", unfoldForPrinting);
addEventListener("load", markWhatScrolls);
