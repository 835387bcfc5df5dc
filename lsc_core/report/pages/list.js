// The first view: a picture of the leading words, and the table of all. Its whole state is in the address.
const PAGE = 25, PICTURED = 12, CHUNK = 200;
const words = data.words.rows.map((row, number) => ({ number, ...Object.fromEntries(data.words.columns.map((name, i) => [name, row[i]])) }));
const further = data.further.words.map((word, i) => ({ word, number: words.length + i, occurrences: data.further.uses[i], status: "too rare" }));
for (const word of further) if (word.occurrences >= data.minCount) word.status = "not shown";
const everyWord = words.concat(further), asked = new Set(data.asked);

// Accents go, but not the vowel signs of other scripts, which tell words apart.
const fold = (text) => text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").replaceAll("’", "'").replace(/[\s_]+/g, " ").toLowerCase().replaceAll("ς", "σ");
const folded = (word) => (word.folded ??= fold(word.word));
const doubts = (word) => (word.flag ?? "").split("; ").filter((flag) => flag && !/^(phrase|no score): /.test(flag)).join("; ");
const phrase = (word) => /(?:^|; )phrase: ([^;]*)/.exec(word.flag ?? "")?.[1];
const VERBS = data.groups ? {} : { Before: "lost", After: "gained", During: "gained for a time", "At other times": "lost" };
const verb = (side) => (Object.hasOwn(VERBS, side) ? VERBS[side] : `${side}:`);
// A word that is not shown to have changed is not said to have lost or gained anything.
const lead = (side, word) => (word.found || data.groups ? verb(side) : `${side.toLowerCase()}:`);

/** In a few words, what sets a word's uses apart. `mark` makes something of each word quoted. */
function gist(word, mark = (text) => text) {
  const sides = (word.gist ?? []).map(([side, contexts]) => [lead(side, word), " ", joined(contexts.map(mark), ", ")]);
  return joined([...(phrase(word) ? [mark(phrase(word))] : []), ...sides], "; ").flat(Infinity);
}

const quoted = (text) => h("i", { dir: "auto" }, text);

function when(word) {
  if (word.change_from == null || word.status === "not changed") return "";
  const dates = [...new Set([word.change_from, word.change_to])].join(typeof word.change_from === "number" ? "–" : " to ");
  return /gradual|temporary/.test(word.shape) ? `${dates}, ${word.shape}` : dates;
}

const verdict = (word) => [
  h("span", { class: word.found ? "badge found" : "badge" }, word.status),
  word.kind && [" ", h("span", { class: "badge" }, word.kind)],
  doubts(word) && [" ", h("span", { class: "badge flag" }, "flag: ", prose(doubts(word)))],
];
const score = ({ shown }) => shown && [shown[0], shown.length > 1 && h("small", {}, ` (${shown[1]} to ${shown[2]})`)];
const qValue = ({ q_value: q }) => q != null && (q < 0.001 ? "< 0.001" : q.toFixed(3));

// `sign` is the more telling direction to sort in.
const COLUMNS = [
  { key: "word", name: "Word", sign: 1, cell: (word) => wordLink(word.word) },
  { key: "status", name: "Verdict", sign: 1, cell: verdict },
  !data.groups && { key: "change_from", name: "When", sign: 1, cell: when },
  { key: "gist", name: "Its company", cell: (word) => gist(word, quoted) },
  { key: "score", name: "Score", sign: -1, cell: score },
  { key: "q_value", name: "q", sign: 1, cell: qValue },
  { key: "occurrences", name: "Uses", sign: -1, cell: (word) => count(word.occurrences) },
].filter(Boolean);
const SHOWS = new Map([
  ...(asked.size ? [["asked", ["The words you asked about", (word) => asked.has(word.word)]]] : []),
  ["all", ["All words", () => true]],
  ...[...new Set(words.flatMap((word) => [word.status, word.kind]))].filter(Boolean).map((name) =>
    [name, [name[0].toUpperCase() + name.slice(1), (word) => word.status === name || word.kind === name]]),
]);
const DEFAULTS = { q: "", show: [...SHOWS.keys()][0], sort: "", found: "", unflagged: "", rows: String(PAGE) };
let list = null, listed = [];

function sorted(rows) {
  const key = list.sort.replace(/^-/, ""), sign = list.sort.startsWith("-") ? -1 : 1, query = fold(list.q.trim());
  if (!COLUMNS.some((column) => column.sign && column.key === key)) {
    return query ? rows.sort((a, b) => (folded(b) === query) - (folded(a) === query)) : rows;
  }
  const value = (word) => (key === "change_from" && !when(word) ? null : word[key]), collator = new Intl.Collator();
  return rows.sort((a, b) => {
    const x = value(a), y = value(b);
    if (x == null || y == null) return (x == null) - (y == null);
    return sign * (typeof x === "string" ? collator.compare(x, y) : x - y);
  });
}

/** How many words are shown, and what the filters hide from a search. */
function tally(matching, shown) {
  const query = fold(list.q.trim()), kept = new Set(listed);
  const hidden = query ? matching.filter((word) => !kept.has(word)) : [], exact = hidden.find((word) => folded(word) === query);
  const lift = () => {
    change({ show: "all", found: "", unflagged: "" });
    byId("search").focus();
  };
  return [
    listed.length ? `Showing ${count(shown)} of ${count(listed.length)}. ` : !hidden.length && ["No word matches. ", query && absence(list.q)],
    hidden.length > 0 && [
      `The filters hide ${plural(hidden.length, "matching word")}`,
      exact && [hidden.length > 1 ? ", among them " : ": ", wordLink(exact.word), ` (${exact.status})`],
      ". ", h("button", { onclick: lift }, "Clear the filters"),
    ],
  ];
}

const absence = (query) => query.trim().includes(" ")
  ? "A term of several words gets a page if it is named with --words. The report then still has every other word."
  : !data.complete ? "It is not in the corpus, or is among the rarest words, which this page leaves out." : "It is not in the corpus.";

function drawList(wanted) {
  const next = Object.fromEntries(Object.entries(DEFAULTS).map(([key, value]) => [key, wanted.get(key) ?? value]));
  if (!SHOWS.has(next.show)) next.show = DEFAULTS.show;
  if (JSON.stringify(next) === JSON.stringify(list)) return;
  list = next;
  const query = fold(list.q.trim()), matching = query ? everyWord.filter((word) => folded(word).includes(query)) : words;
  const shows = SHOWS.get(list.show)[1];
  listed = sorted(matching.filter((word) => shows(word) && (word.found || !list.found) && !(list.unflagged && doubts(word))));
  const shown = list.rows === "all" ? listed : listed.slice(0, Math.max(parseInt(list.rows) || 0, PAGE));
  // The roles are spelt out because the rows are not laid out as a table's, which may lose them.
  const row = (word) => h("tr", { role: "row", class: word.found ? "found" : undefined }, COLUMNS.map(({ key, cell }, i) =>
    h(i ? "td" : "th", { role: i ? "cell" : "rowheader", class: key }, cell(word))));
  // A long list comes in chunks, which the browser lays out only when they are near the screen.
  const size = shown.length > 5 * CHUNK ? CHUNK : 5 * CHUNK;
  const chunk = (_, i) => h("tbody", { role: "rowgroup" }, shown.slice(i * size, (i + 1) * size).map(row));
  for (const old of [...byId("words").tBodies]) old.remove();
  byId("words").append(...Array.from({ length: Math.ceil(shown.length / size) }, chunk));
  byId("count").replaceChildren(h("span", {}, tally(matching, shown.length)));
  byId("more").hidden = byId("all").hidden = shown.length === listed.length;
  if (byId("search").value !== list.q) byId("search").value = list.q;
  for (const id of ["show", "sort"]) byId(id).value = list[id];
  for (const id of ["found", "unflagged"]) byId(id).checked = Boolean(list[id]);
  for (const header of byId("words").tHead.rows[0].cells) {
    const order = { [header.className]: "ascending", [`-${header.className}`]: "descending" };
    if (Object.hasOwn(order, list.sort)) header.setAttribute("aria-sort", order[list.sort]);
    else header.removeAttribute("aria-sort");
  }
}

function change(changes) {
  const state = Object.entries({ ...list, ...changes }).filter(([key, value]) => value !== DEFAULTS[key]);
  drawList(new URLSearchParams(state));
  history.replaceState(history.state, "", address(state));
}

function lengthen(rows) {
  const before = byId("words").rows.length;
  change({ rows });
  byId("words").rows[before]?.querySelector("a").focus();
}

function setUpList() {
  const orders = ({ key, sign }) => (sign > 0 ? [key, `-${key}`] : [`-${key}`, key]);
  for (const column of COLUMNS) {
    // The more telling direction, then the other, and then the report's own order again.
    const onclick = () => change({ sort: orders(column)[orders(column).indexOf(list.sort) + 1] ?? "" });
    const heading = column.sign ? h("button", { onclick }, column.name) : column.name;
    byId("words").tHead.rows[0].append(h("th", { role: "columnheader", class: column.key }, heading));
  }
  filled(byId("show"), {}, [...SHOWS].map(([value, [name]]) => h("option", { value }, name)));
  filled(byId("sort"), {}, [h("option", { value: "" }, "Clearest first"), COLUMNS.filter((column) => column.sign).map((column) =>
    orders(column).map((value) => h("option", { value }, `${column.name}, ${value[0] === "-" ? "falling" : "rising"}`)))]);
  byId("search").addEventListener("input", ({ target }) => change({ q: target.value, rows: DEFAULTS.rows }));
  for (const id of ["show", "sort"]) byId(id).addEventListener("change", ({ target }) => change({ [id]: target.value }));
  for (const id of ["found", "unflagged"]) byId(id).addEventListener("change", ({ target }) => change({ [id]: target.checked ? "1" : "" }));
  byId("more").addEventListener("click", () => lengthen(String(2 * (byId("words").rows.length - 1))));
  byId("all").addEventListener("click", () => lengthen("all"));
  const columns = data.words.columns.filter((name) => !["found", "shown", "gist"].includes(name));
  byId("csv").addEventListener("click", () =>
    downloadCsv("words", [...columns, "company"], listed.map((word) => [...columns.map((name) => word[name]), gist(word).join("")])));
}

/** A year, or an ISO date, in years: its start, or its `end`. */
function time(date, end = 0) {
  const [year, month, day] = String(date).match(/^-?\d+|\d+/g).map(Number);
  return day ? year + (month - 1 + (day - 1 + end) / 31) / 12 : month ? year + (month - 1 + end) / 12 : year + end;
}

function timeAxis() {
  const starts = data.periods.map(({ ends }) => ends[0]), low = time(starts[0]), high = time(data.periods.at(-1).ends.at(-1), 1);
  const inYears = ticks(low, high, room(960) < 700 ? 4 : 7, 1).filter((year) => year < high).map((year) => [year, String(year)]);
  const byPeriod = starts.filter((_, i) => i % Math.ceil(starts.length / 3) === 0).map((start) => [time(start), start]);
  return { low, high, ticks: inYears.length > 1 ? inYears : byPeriod };
}

function picture() {
  const scored = words.filter((word) => word.shown && (!asked.size || asked.has(word.word)));
  const clear = scored.filter((word) => word.found), sound = clear.filter((word) => !doubts(word));
  const leading = (asked.size || !clear.length ? scored : sound.length ? sound : clear).slice(0, PICTURED);
  if (!leading.length) return "";
  const dated = data.dated && leading.every((word) => word.change_from != null);
  const span = (word) => (dated ? [word.change_from, word.change_to] : [word.score_low ?? word.score, word.score_high ?? word.score]);
  const lines = leading.map((word) => {
    const [from, to] = dated ? span(word).map(time) : span(word);
    const caveats = [!word.found && clear.length > 0 && word.status, doubts(word) && `flag: ${doubts(word)}`].filter(Boolean).join(", ");
    return { word: word.word, found: word.found, from, to, note: [caveats && `(${caveats}) `, ...gist(word, quoted)] };
  });
  const low = Math.min(0, ...lines.map((line) => line.from)), high = Math.max(1, ...lines.map((line) => line.to));
  const noun = data.groups ? "differences" : "changes";
  const about = {
    title: asked.size ? `The words you asked about${clear.length ? "" : `: no clear ${noun}`}` : clear.length ? `The clearest ${noun}` : `No clear ${noun}; these came nearest`,
    name: "leading words",
    caption: `Each bar is the 95% interval of ${dated ? "the change’s date" : "the word’s score"}.`,
    columns: ["word", "status", "from", "to", "company"],
    rows: leading.map((word) => [word.word, word.status, ...span(word), gist(word).join("")]),
  };
  return intervalChart(about, lines, dated ? timeAxis() : { low, high, ticks: ticks(low, high).map((value) => [value, count(value)]) });
}
