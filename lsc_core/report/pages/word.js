// One word's page.
const bySpelling = new Map(everyWord.map((word) => [word.word, word]));
const lookUp = (typed) => {
  const query = fold(typed.trim());
  return bySpelling.get(typed) ?? bySpelling.get(typed.trim().toLowerCase()) ?? everyWord.find((word) => folded(word) === query);
};

const quotations = (lines) => h("ul", { class: "lines" }, lines.map(([before, word, after, source]) =>
  h("li", {},
    h("blockquote", { dir: direction(before + word + after), lang: data.language || undefined }, before, h("mark", {}, word), after),
    direction(source) === "rtl" ? h("cite", { dir: "rtl" }, source) : h("cite", {}, prose(source)),
  )));

/** One download for the lines of all these `parts`, each of which is a name and its lines. */
function linesDownload(name, column, parts) {
  const rows = parts.flatMap(([part, lines]) => lines.map(([before, word, after, source]) => [part, word, before + word + after, source]));
  return tools(csvButton(name, [column, "word", "sentence", "source"], rows));
}

function sidesSection(word, sides) {
  const dates = ({ span }) => [...new Set(span)].join(typeof span[0] === "number" ? "–" : " to ");
  const rows = sides.flatMap((side) => side.contexts.map((context, i) => [context, side.name, ...side.shares[i]]));
  const columns = ["context", "typical of", "% of its documents there", "% elsewhere"];
  const company = (side) => (verb(side.name).endsWith(":") ? "Typical contexts" : `Contexts ${verb(side.name)}`);
  return h("section", { id: "sides" },
    h("h2", {}, data.groups ? "In each group’s words" : word.found ? "Before and after" : "Either side of its likeliest turn"),
    h("p", { class: "note" }, "These were chosen to show the difference, so they overstate it.",
      !word.found && " Any two sets of uses differ a little, and here that may be all."),
    h("div", { class: "grid" }, sides.map((side) => h("div", { class: "side" },
      h("h3", {}, prose(side.name), " ", h("small", {}, [dates(side), plural(side.uses, "use")].filter(Boolean).join(", "))),
      h("p", {}, `${company(side)}: `, side.contexts.length ? wordLinks(side.contexts) : "none that recur", "."),
      quotations(side.lines),
    ))),
    linesDownload(`${word.word} lines`, "side", sides.map((side) => [side.name, side.lines])),
    rows.length > 0 && h("details", {}, h("summary", {}, "The contexts in numbers"), table(`${word.word} contexts`, columns, rows)),
  );
}

const sensesSection = (word, senses) => h("section", { id: "senses" },
  h("h2", {}, "Senses"),
  h("p", { class: "note" }, "A language model sorted a sample of the uses. A label lists words typical of a sense, and is no definition."),
  senseChart(word.word, senses),
  h("div", { class: "grid" }, senses.map((sense, n) => h("div", {}, h("h3", {}, `${n + 1}. `, prose(sense.label)), quotations(sense.lines)))),
  linesDownload(`${word.word} lines by sense`, "sense", senses.map((sense) => [sense.label, sense.lines])),
);

const linesSection = (word, lines, contexts) => h("section", { id: "lines" },
  h("h2", {}, "Its lines"),
  contexts?.length > 0 && h("p", {}, "Typical contexts: ", wordLinks(contexts), "."),
  lines
    ? [h("p", { class: "note" }, "The first use in each of these documents."), quotations(lines), linesDownload(`${word.word} lines`, "side", [["all", lines]])]
    : h("p", {}, "This page has no room for the lines of the rarest words. The notebook beside it shows them."),
);

function neighboursSection(word, near) {
  const names = data.neighbourPeriods.map((period) => data.periods[period].name);
  const rows = near.map((others, i) => [names[i], others.join(", ")]);
  const shown = near.map((others, i) => [prose(names[i]), others.length ? wordLinks(others) : h("small", {}, "too few uses")]);
  return h("section", { id: "neighbours" },
    h("h2", {}, "Words that keep similar company"),
    table(`${word.word} neighbours`, [PART, "nearest words"], rows, shown),
  );
}

async function wordPage(typed) {
  const word = lookUp(typed);
  if (!word) return [h("h1", { tabindex: -1 }, h("bdi", {}, typed)), h("p", {}, absence(typed), " ", h("a", { href: address({ q: typed, show: "all" }) }, "Search the list"), ".")];
  const { verdict: sentence, uses, distances, sides, senses, lines, contexts, near } = await entry(word.number);
  const untested = word.status === "too rare"
    ? `With ${plural(word.occurrences, "use")} it is not in the vocabulary, which takes ${count(data.minCount)}. Name it with --words to have it tested all the same.`
    : `${plural(word.occurrences, "use")}. This page has no room for its verdict, which is in the CSV file beside it.`;
  return [
    h("h1", { tabindex: -1 }, h("bdi", { lang: data.language || undefined }, word.word)),
    h("p", { class: "badges" }, verdict(word), " ", h("small", {}, "in ", prose(data.corpus))),
    h("p", { class: "finding" }, prose(sentence ?? untested)),
    word.occurrences > 0 && [
      h("div", { class: "grid" }, distances && trajectoryChart(word.word, distances), frequencyChart(word.word, uses)),
      senses && sensesSection(word, senses),
      sides?.length ? sidesSection(word, sides) : linesSection(word, lines, contexts),
      near?.some((others) => others.length) && neighboursSection(word, near),
    ],
  ];
}
