// Searching and sorting for the table of words. Cells are set as text, never as markup.
const PAGE = 25;
const byId = (id) => document.getElementById(id);
const { columns, rows, leading } = JSON.parse(byId("data").textContent);
const words = rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));
const headers = [...document.querySelectorAll("#words th")];
const fold = (text) => text.normalize("NFD").replace(/\p{Diacritic}/gu, "").replaceAll("’", "'").toLowerCase();
let shown = PAGE;
let order = null;

function text(word, key) {
  const value = word[key];
  if (value === null) return "–";
  if (key === "changed") return { changed: "yes", "not changed": "no" }[word.status] ?? word.status;
  if (key === "change_from") return `${value} to ${word.change_to}${/gradual|temporary/.test(word.shape) ? `, ${word.shape}` : ""}`;
  if (key === "score") return `${value.toFixed(2)} (${word.score_low.toFixed(2)} to ${word.score_high.toFixed(2)})`;
  if (key === "q_value") return value < 0.001 ? "< 0.001" : value.toFixed(3);
  return key === "occurrences" || key === "documents" ? value.toLocaleString("en") : String(value);
}

function compare(a, b) {
  const [x, y] = [a[order.key], b[order.key]];
  if (x === null || y === null) return (x === null) - (y === null);
  return order.sign * (typeof x === "string" ? x.localeCompare(y) : x - y);
}

function draw() {
  const query = fold(byId("search").value.trim());
  const found = words.filter(
    (w) => fold(w.word).includes(query) && (w.changed || !byId("changed").checked) && !(!/^(phrase: [^;]*)?$/.test(w.flag) && byId("unflagged").checked),
  );
  found.sort(order ? compare : (a, b) => (fold(b.word) === query) - (fold(a.word) === query));
  const body = document.querySelector("#words tbody");
  body.replaceChildren();
  for (const word of found.slice(0, shown)) {
    const row = body.insertRow();
    row.className = word.changed ? "changed" : "";
    for (const header of headers) row.insertCell().textContent = text(word, header.dataset.key);
    if (leading.includes(word.word)) {
      const link = Object.assign(document.createElement("a"), { href: `#word${leading.indexOf(word.word)}` });
      link.textContent = word.word;
      row.cells[0].replaceChildren(link);
    }
  }
  byId("count").textContent = found.length
    ? `Showing ${Math.min(shown, found.length)} of ${found.length.toLocaleString("en")}`
    : "No word matches. Rare words are listed only if asked for.";
  byId("more").hidden = found.length <= shown;
}

for (const header of headers) {
  header.addEventListener("click", () => {
    // The most telling direction, then the other, then back to the report's own order.
    const key = header.dataset.key;
    const first = ["word", "change_from", "q_value"].includes(key) ? 1 : -1;
    order = order?.key !== key ? { key, sign: first } : order.sign === first ? { key, sign: -first } : null;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    if (order) header.setAttribute("aria-sort", order.sign > 0 ? "ascending" : "descending");
    draw();
  });
}
for (const id of ["search", "changed", "unflagged"]) {
  byId(id).addEventListener("input", () => {
    shown = PAGE;
    draw();
  });
}
byId("more").addEventListener("click", () => {
  shown *= 2;
  draw();
});
draw();
