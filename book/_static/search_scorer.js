// A search lists the pages of the API's objects after all others, unless it is for the very name of one.
Scorer.score = ([page, title, anchor, description, score]) => {
  const query = new URLSearchParams(location.search).get("q")?.trim().replace(/^osq\./, "");
  const isNamed = `.${page.split("/").pop()}`.replace(/-class$/, "").endsWith(`.${query}`);
  return page.startsWith("book/manual/api/") && !isNamed ? score - 1000 : score;
};
