// Figures. All their styling is in attributes, so that a downloaded one looks as it does on the page.
const BLUE = "#0072B2", ORANGE = "#D55E00", GREY = "#666666", FAINT = "#E4E4E4", INK = "#1c1c1c";
const COLOURS = [BLUE, "#E69F00", "#009E73", "#CC79A7", "#56B4E9", ORANGE, "#999933", GREY];
const FONT = "Helvetica, Arial, sans-serif";
const ruler = h("canvas").getContext("2d");

const s = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const rule = (x1, y1, x2, y2, stroke, more) => s("line", { x1, y1, x2, y2, stroke, ...more });
const room = (most) => Math.max(280, Math.min(most, document.querySelector("main").clientWidth));
const scale = (low, high, from, to) => (value) => from + ((value - low) / (high - low || 1)) * (to - from);
// XML has no way to write a control character.
const writable = (text) => String(text).replace(/[\p{Cc}\p{Cs}\ufffe\uffff]/gu, "\ufffd");

function measured(text, size = 12) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

/** A text, cut to at `most` that width. In a list of texts, an <i> element marks a quoted word. */
function label(x, y, text, { most = Infinity, size = 12, anchor, fill = INK, ...more } = {}) {
  const spans = [];
  for (const part of [text].flat()) {
    const letters = [...writable(part.textContent ?? part)].slice(0, 300);
    while (letters.length > 1 && measured(letters.join(""), size) > most) letters.splice(-2, 2, "…");
    const runs = letters.join("").split(RIGHT_TO_LEFT_RUN).map((run, i) => (i % 2 ? `\u2067${run}\u2069` : run));
    if (most > size) spans.push(part.tagName ? s("tspan", { "font-style": "italic", fill: INK }, runs.join("")) : runs.join(""));
    most -= measured(letters.join(""), size);
  }
  return s("text", { x, y, fill, "font-size": size, "text-anchor": anchor, ...more }, spans);
}

/** The round numbers from `low` to `high`, at most so many steps apart. */
function ticks(low, high, steps = 4, least = 0) {
  const rough = Math.max((high - low || 1) / steps, least), unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((times) => times * unit >= rough * 0.999);
  const first = Math.ceil(low / step - 1e-9), last = Math.floor(high / step + 1e-9);
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12)) + 0);
}

async function downloadFigure(name, svg, format) {
  const copy = svg.cloneNode(true);
  for (const link of copy.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  const text = new XMLSerializer().serializeToString(copy);
  if (format === "svg") return download(name, format, new Blob([text], { type: "image/svg+xml" }));
  const image = h("img", { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = h("canvas", { width: 4 * image.width, height: 4 * image.height }); // enough for print
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  canvas.toBlob((blob) => download(name, format, blob));
}

/** A drawing under its title, with a caption, its numbers and its downloads. */
function figure({ title, name = title, caption, columns, rows }, width, height, marks) {
  const links = marks.flat(Infinity).some((mark) => mark?.tagName === "a");
  const size = { width, height, viewBox: `0 0 ${width} ${height}` };
  const svg = s("svg", { ...size, "font-family": FONT, role: links ? "group" : "img", "aria-label": writable(title) },
    s("rect", { width, height, fill: "white" }),
    label(0, 16, title, { size: 14, most: width * 0.92, "font-weight": "bold" }),
    marks,
  );
  const saves = ["svg", "png"].map((format) => saveButton(format.toUpperCase(), name, () => downloadFigure(name, svg, format)));
  const numbers = h("details", {}, h("summary", {}, "The numbers"), table(name, columns, rows));
  return h("figure", {}, svg, h("div", { class: "beneath" }, tools(saves), numbers), caption && h("figcaption", {}, caption));
}

/** A figure with a column for each of `names`, which have one or two lines. `draw` gets the two scales. */
function columnChart(about, { names, low = 0, high, unit, format = count, legend = [], wide }, draw) {
  const width = room(wide ? 720 : 464), values = ticks(low, high || 1, 5), top = 52 + 18 * legend.length + (legend.length && 8), bottom = top + 160;
  const left = 10 + Math.max(0, ...values.map((value) => measured(format(value))));
  const step = (width - left) / names.length, x = (i) => left + (i + 0.5) * step;
  const y = scale(low, high || 1, bottom, top);
  // A date is no use if it is cut, so some are skipped. A group cannot be guessed, so all are named, aslant if need be.
  const widest = Math.max(...names.flat().map((name) => measured(name))) + 6;
  const aslant = data.groups && widest > step, every = aslant ? Math.ceil(13 / step) : Math.ceil(widest / step);
  const tick = (line, i, j) => aslant
    ? label(0, 0, line, { anchor: "end", most: 100, transform: `translate(${x(i) + 4} ${bottom + 8}) rotate(-65)` })
    : label(Math.min(Math.max(x(i), widest / 2), width - widest / 2 + 3), bottom + 16 + 14 * j, line, { anchor: "middle" });
  return figure(about, width, bottom + (aslant ? Math.min(widest, 100) + 12 : 38), [
    legend.map((text, i) => [
      s("rect", { x: 0, y: 26 + 18 * i, width: 11, height: 11, fill: COLOURS[i % COLOURS.length] }),
      label(16, 36 + 18 * i, text, { most: width - 16 }),
    ]),
    label(0, top - 13, unit, { fill: GREY }),
    values.map((value) => [
      rule(left, y(value), width, y(value), value ? FAINT : GREY),
      label(left - 6, y(value) + 4, format(value), { anchor: "end", fill: GREY }),
    ]),
    draw(x, y, step, width),
    names.map((lines, i) => (i % every ? [] : lines.map((line, j) => tick(line, i, j)))),
  ]);
}

const periodNames = data.periods.map(({ ends }) => (ends.length > 1 ? [`${ends[0]}–`, ends[1]] : ends));
const percent = (share) => `${Math.round(100 * share)}%`;
const curve = (points, stroke) => s("polyline", { points: points.join(" "), stroke, fill: "none", "stroke-width": 1.5 });
const bar = (x, step, from, to, fill) => s("rect", { x: x - 0.35 * step, width: 0.7 * step, y: to, height: from - to, fill });

function frequencyChart(word, uses) {
  const rates = uses.map((n, i) => (1e6 * n) / data.periods[i].tokens);
  const roomy = uses.length <= 8;
  const about = {
    title: `How often “${word}” is used`,
    name: `${word} frequency`,
    caption: roomy && "The number on each bar counts the uses.",
    columns: [PART, "uses", "per million tokens"],
    rows: uses.map((n, i) => [data.periods[i].name, n, Number(rates[i].toPrecision(4))]),
  };
  return columnChart(about, { names: periodNames, high: 1.1 * Math.max(...rates), unit: "Uses per million tokens" }, (x, y, step) =>
    rates.map((rate, i) => [bar(x(i), step, y(0), y(rate), BLUE), roomy && label(x(i), y(rate) - 4, count(uses[i]), { anchor: "middle", size: 11 })]),
  );
}

function trajectoryChart(word, distances) {
  const known = distances.map((row, i) => [i, ...row]).filter((row) => row[1] !== null);
  if (!known.length) return null;
  const about = {
    title: data.groups ? `How “${word}” differs` : `How far “${word}” has moved`,
    name: `${word} ${data.groups ? "distances" : "trajectory"}`,
    caption: `Each dot is a ${PART}, with its 95% interval.${data.drift ? " A typical word stays in the grey band." : ""}`,
    columns: [PART, "distance", "low", "high"],
    rows: distances.map((row, i) => [data.periods[i].name, ...row]),
  };
  // One period with three uses must not flatten all the others.
  const dots = known.map((row) => row[1]);
  const low = Math.min(0, ...dots, Math.max(-0.2, Math.min(...known.map((row) => row[2] ?? 0))));
  const high = Math.max(1, data.drift, ...dots, Math.min(1.5, Math.max(...known.map((row) => row[3] ?? 0))));
  const unit = data.groups ? "Distance from its uses elsewhere" : "Distance from its earlier uses";
  return columnChart(about, { names: periodNames, low, high, unit }, (x, y, step, width) => [
    s("rect", { x: x(-0.5), width: width - x(-0.5), y: y(data.drift), height: y(0) - y(data.drift), fill: GREY, opacity: 0.16 }),
    !data.groups && curve(known.map(([i, distance]) => [x(i), y(distance)]), BLUE),
    known.map(([i, distance, from, to]) => [
      rule(x(i), y(Math.max(from ?? distance, low)), x(i), y(Math.min(to ?? distance, high)), BLUE, { opacity: 0.6 }),
      s("circle", { cx: x(i), cy: y(distance), r: Math.min(4, 1 + step / 4), fill: BLUE }),
    ]),
  ]);
}

function senseChart(word, senses) {
  const about = {
    title: `The senses of “${word}”`,
    name: `${word} senses`,
    columns: [PART, "sense", "label", "uses", "share", "share_low", "share_high"],
    rows: senses.flatMap((sense, n) => sense.shares.map((row, i) => [data.periods[i].name, n + 1, sense.label, ...row])),
  };
  const legend = senses.map((sense, n) => `${n + 1}. ${sense.label}`), below = data.periods.map(() => 0);
  const axes = { names: periodNames, high: 1, unit: "Share of the uses that were read", format: percent, legend, wide: true };
  return columnChart(about, axes, (x, y, step) =>
    senses.map((sense, n) => sense.shares.map(([, share], i) => {
      const from = y(below[i]), to = y((below[i] += share ?? 0));
      return [bar(x(i), step, from, to, COLOURS[n % COLOURS.length]), from - to > 14 && step > 16 &&
        label(x(i), (from + to) / 2 + 4, n + 1, { anchor: "middle", fill: n % COLOURS.length ? INK : "white" })];
    })),
  );
}

function curvesChart({ name, columns, rows, curves }) {
  const names = rows.map((row) => [count(row[0])]);
  const axes = { names, high: 1, unit: `Share found, by the word’s ${columns[0]}`, format: percent, legend: curves, wide: true };
  return columnChart({ title: "Planted words that were found", name, columns, rows }, axes, (x, y) =>
    curves.map((column, n) => {
      const points = rows.map((row, i) => [x(i), y(row[columns.indexOf(column)])]);
      return [curve(points, COLOURS[n]), points.map(([cx, cy]) => s("circle", { cx, cy, r: 3, fill: COLOURS[n] }))];
    }),
  );
}

/** A row for each word, which is a link: its interval along the axis, and a note. */
function intervalChart(about, lines, axis) {
  const width = room(960), narrow = width < 700, pitch = narrow ? 38 : 26, top = 48, bottom = top + pitch * lines.length;
  const left = 26 + Math.min(width / 3, Math.max(...lines.map((line) => measured(line.word, 15))));
  const right = narrow ? width - 18 : left + 0.42 * (width - left);
  const x = scale(axis.low, axis.high, left, right);
  return figure(about, width, bottom + 2, [
    axis.ticks.map(([at, text]) => [
      !narrow && rule(x(at), top - 4, x(at), bottom, FAINT),
      label(Math.min(x(at), width - measured(text) / 2), top - 10, text, { anchor: "middle", fill: GREY }),
    ]),
    lines.map(({ word, from, to, found, note }, i) => {
      const y = top + pitch * i + 12, [a, b] = [from, to].map((at) => Math.min(Math.max(x(at), left), right));
      return [
        s("a", { href: address({ word }) }, label(0, y + 5, word, { size: 15, fill: BLUE, most: left - 20, "text-decoration": "underline" })),
        narrow && rule(left, y, right, y, FAINT),
        rule(a, y, b + 0.1, y, found ? ORANGE : "#999999", { "stroke-width": 8, "stroke-linecap": "round" }),
        narrow ? label(0, y + 20, note, { most: width, fill: GREY }) : label(right + 24, y + 4, note, { size: 14, most: width - right - 24, fill: GREY }),
      ];
    }),
  ]);
}
