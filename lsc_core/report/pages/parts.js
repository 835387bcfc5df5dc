// What every view is made of. A string always becomes a text node, so the corpus's text cannot be markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const PART = data.groups ? "group" : "period";
const RIGHT_TO_LEFT = "[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}]";
const RIGHT_TO_LEFT_RUN = new RegExp(`(${RIGHT_TO_LEFT}(?:[\\s\\u200c_-]*${RIGHT_TO_LEFT})*)`, "u");

const count = new Intl.NumberFormat("en", { maximumFractionDigits: 3, signDisplay: "negative" }).format;
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const address = (parameters) => `#${new URLSearchParams(parameters)}`;
const joined = (items, between) => items.flatMap((item, i) => (i ? [between, item] : [item]));

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "onclick") element.addEventListener("click", value);
    else if (value !== undefined) element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}
const h = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

/** An English sentence whose Arabic or Hebrew words each keep their own place. */
const prose = (text) => text.split(RIGHT_TO_LEFT_RUN).map((part, i) => (i % 2 ? h("bdi", {}, part) : part));

/** By most of its letters, since a sentence may well open with a foreign name. */
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  return 2 * letters.filter((letter) => RIGHT_TO_LEFT_RUN.test(letter)).length > letters.length ? "rtl" : "ltr";
}

const wordLink = (word) => h("a", { href: address({ word }), dir: "auto", lang: data.language || undefined }, word);
const wordLinks = (words) => joined(words.map(wordLink), ", ");

function download(name, extension, blob) {
  const safe = [...`${data.corpus} ${name}`.replace(/[^\p{L}\p{M}\p{N}]+/gu, " ").trim()].slice(0, 60).join("");
  const link = h("a", { href: URL.createObjectURL(blob), download: `${safe.replaceAll(" ", "-")}.${extension}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function downloadCsv(name, columns, rows) {
  // A spreadsheet takes text that starts so for a formula, and needs the first mark to know UTF-8.
  const text = (cell) => `"${cell.replace(/^(?=\s*[=+\-@]|[\t\r])/, "'").replaceAll('"', '""')}"`;
  const lines = [columns, ...rows].map((row) => row.map((cell) => (typeof cell === "string" ? text(cell) : (cell ?? ""))));
  download(name, "csv", new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" }));
}

const saveButton = (format, name, onclick) => h("button", { onclick, "aria-label": `Download ${name} as ${format}` }, format);
const tools = (...buttons) => h("p", { class: "tools" }, h("span", { "aria-hidden": true }, "Download"), buttons);
const csvButton = (name, columns, rows) => saveButton("CSV", name, () => downloadCsv(name, columns, rows));

function cellText(value, column) {
  if (value === null || value === undefined) return "–";
  if (typeof value !== "number") return prose(String(value));
  if (/year|period/.test(column)) return String(value);
  return count(value);
}

/** A table with its download. `shown` may give other cells for the eye, such as links. */
function table(name, columns, rows, shown = rows.map((row) => row.map((value, i) => cellText(value, columns[i])))) {
  const numeric = columns.map((_, i) => i && rows.some((row) => typeof row[i] === "number"));
  const kind = (value, i) => [numeric[i] && "number", /\S{12}/.test(value) && "long"].filter(Boolean).join(" ");
  const head = h("tr", {}, columns.map((column, i) => h("th", { scope: "col", class: kind(column, i) }, prose(column))));
  const body = shown.map((row, n) =>
    h("tr", {}, row.map((cell, i) => (i ? h("td", { class: kind(rows[n][i], i) }, cell) : h("th", { scope: "row", class: kind(rows[n][0], 0) }, cell)))),
  );
  const grid = h("table", {}, h("thead", {}, head), h("tbody", {}, body));
  return h("div", {}, h("div", { class: "output", role: "group", "aria-label": name }, grid), tools(csvButton(name, columns, rows)));
}

const shards = document.querySelectorAll(".shard");

/** The evidence for the word with this number. */
async function entry(number) {
  const packed = Uint8Array.from(atob(shards[Math.floor(number / data.shard)].textContent), (c) => c.charCodeAt(0));
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(unpacked).json())[number % data.shard];
}
