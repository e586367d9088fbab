// Lists the sections that hold every word typed. A word in a heading counts for most.
const MOST_RESULTS = 30, AROUND = 110;
const [field, results, article] = ["#search", "#results", "article"].map((one) => document.querySelector(one));
const stem = (word) => (word.length > 5 ? word.replace(/(ing|ed|es|e|s)$/, "") : word);
const count = (text, word) => text.toLowerCase().split(word).length - 1;
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);

function score(section, words) {
  const scores = words.map(
    (word) => 5 * count(section.heading, word) + 3 * count(section.page, word) + Math.sqrt(count(section.text, word)),
  );
  return scores.every(Boolean) ? scores.reduce((sum, one) => sum + one) : 0;
}

function shown({ address, page, heading, text }, word) {
  const from = Math.max(0, text.toLowerCase().indexOf(word) - AROUND);
  return [
    made("a", { href: address, textContent: page === heading ? page : `${page}: ${heading}` }),
    made("p", { textContent: `${from ? "…" : ""}${text.slice(from, from + 2 * AROUND)}…` }),
  ];
}

function search() {
  const words = field.value.toLowerCase().split(/\s+/).filter(Boolean).map(stem);
  results.hidden = !(article.hidden = words.length > 0);
  if (results.hidden) return;
  const found = SECTIONS.map((section) => [score(section, words), section]).filter(([points]) => points);
  const best = found.sort(([a], [b]) => b - a).slice(0, MOST_RESULTS);
  const lines = best.flatMap(([, section]) => shown(section, words[0]));
  results.replaceChildren(...(lines.length ? lines : [made("p", { textContent: "No page holds all these words." })]));
}

field.addEventListener("input", search);
field.addEventListener("keydown", ({ key }) => key === "Enter" && !results.hidden && results.querySelector("a")?.click());
results.addEventListener("click", ({ target }) => {
  if (!target.href) return;
  field.value = "";
  results.hidden = !(article.hidden = false);
});
