// The search page. Every word must occur somewhere, and the address holds the query.
/* global ceraSearch, element, byId, badge, folded, counted */
"use strict";

(() => {
  const PAGE = 50;
  const EXCERPT = 220;
  const { statuses, documents } = ceraSearch;
  const form = byId("search", HTMLFormElement);
  const results = byId("results", HTMLOListElement);
  const more = byId("more", HTMLButtonElement);
  const fields = {
    q: byId("words", HTMLInputElement),
    kind: byId("kind", HTMLSelectElement),
    status: byId("status", HTMLSelectElement),
  };
  const rows = documents.map((thing) => ({
    thing,
    title: folded(thing.title),
    names: folded(`${thing.id} ${thing.labels}`).split(" "),
    all: folded(`${thing.id} ${thing.labels} ${thing.title} ${thing.text}`),
  }));
  /** @type {string[]} */
  let words = [];
  /** @type {Searchable[]} */
  let found = [];

  /** @param {(typeof rows)[number]} row */
  function score({ thing, title, names }) {
    const isRetired = thing.status === "superseded" || thing.status === "retracted";
    const points = words.map((word) => (title.includes(word) ? 4 : 0) + (names.includes(word) ? 3 : 0));
    const isPhrase = words.length > 1 && title.includes(words.join(" "));
    const bonus = (isPhrase ? 4 : 0) + (words.includes(names[0] ?? "") ? 100 : 0);
    return points.reduce((sum, one) => sum + one, bonus) - (isRetired ? 1 : 0) - (thing.status ? 0 : 2);
  }

  /** @param {string} token */
  const matches = (token) => words.some((word) => folded(token).includes(word));

  /** @param {string} text */
  function marked(text) {
    return text.split(/(\s+)/).map((token) => (matches(token) ? element("mark", "", token) : token));
  }

  /** @param {string} text */
  function excerpt(text) {
    const tokens = text.split(/\s+/);
    const start = Math.max(0, tokens.findIndex(matches) - 8);
    const rest = tokens.slice(start, start + EXCERPT).join(" ");
    return (start > 0 ? "… " : "") + (rest.length > EXCERPT ? `${rest.slice(0, EXCERPT)}…` : rest);
  }

  function showMore() {
    const shown = results.children.length;
    for (const thing of found.slice(shown, shown + PAGE)) {
      const link = element("a", "", ...marked(thing.title));
      link.href = thing.href ?? "";
      const name = element("span", "", element("span", "kind", thing.kind), " ", link);
      const mention = element("span", "mention", name, badge(statuses, thing));
      results.append(element("li", "", mention, element("p", "faint", ...marked(excerpt(thing.text)))));
    }
    more.hidden = results.children.length === found.length;
    return results.children[shown];
  }

  function search() {
    words = folded(fields.q.value).split(/[\s"“”]+/).filter(Boolean);
    const [kind, status] = [fields.kind.value, fields.status.value];
    found = rows
      .filter(({ thing }) => !kind || thing.kind === kind)
      .filter(({ thing }) => !status || thing.status === status || (status === "behind" && thing.behind))
      .filter(({ all }) => words.every((word) => all.includes(word)))
      .map((row) => ({ thing: row.thing, score: score(row) }))
      .sort((a, b) => b.score - a.score)
      .map(({ thing }) => thing);
    byId("count", HTMLElement).textContent =
      found.length > 0 ? counted(found.length, "result", "results") : "Nothing matches. Try fewer or shorter words.";
    results.replaceChildren();
    showMore();
  }

  for (const kind of [...new Set(documents.map((thing) => thing.kind))].sort()) fields.kind.add(new Option(kind));
  for (const { key, word } of statuses) fields.status.add(new Option(word, key));
  const asked = new URLSearchParams(location.search);
  for (const [name, field] of Object.entries(fields)) field.value = asked.get(name) ?? "";
  form.addEventListener("input", () => {
    search();
    const query = Object.entries(fields).map(([name, field]) => [name, field.value]);
    history.replaceState(null, "", `?${new URLSearchParams(query.filter(([, value]) => value))}`);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    results.querySelector("a")?.focus();
  });
  more.addEventListener("click", () => showMore()?.querySelector("a")?.focus());
  form.hidden = false;
  fields.q.focus();
  search();
})();
