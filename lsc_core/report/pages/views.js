// Which view the address names. Each step in the history keeps its place and its focus, so that Back returns there.
const TITLE = document.title;
let turn = 0, settled = false, scrolling;

const focusable = () => [...document.querySelectorAll("main > :not([hidden]) :is(a, button, input, select, summary)")];

function remember(focused = document.activeElement) {
  const at = focused.getBoundingClientRect().top, seen = 0 <= at && at < innerHeight;
  if (settled) history.replaceState({ top: scrollY, focus: focusable().indexOf(focused), at: seen ? at : null }, "");
}

async function route() {
  const wanted = new URLSearchParams(location.hash.slice(1)), place = history.state, own = ++turn;
  const view = wanted.has("word") ? "word" : ["corpus", "methods"].find((name) => name === wanted.get("view")) ?? "words";
  settled = false;
  if (view === "word") {
    const page = await wordPage(wanted.get("word"));
    if (own !== turn) return;
    byId("view-word").replaceChildren(h("div", {}, page));
  } else if (view === "words") drawList(wanted);
  for (const part of document.querySelector("main").children) part.hidden = part.id !== `view-${view}`;
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.dataset.view === view && "page");
  const heading = byId(`view-${view}`).querySelector("h1");
  document.title = view === "words" ? TITLE : `${heading.textContent} · ${TITLE}`;
  const searching = view === "words" && list.q && !place;
  if (searching) byId("table").scrollIntoView();
  else scrollTo(0, place?.top ?? 0);
  const focused = focusable()[place?.focus];
  if (own > 1 || place) (searching ? byId("search") : (focused ?? heading)).focus({ preventScroll: true });
  // The rows above it may not be laid out yet, so the link is a surer mark than the distance from the top.
  if (focused && place.at !== null) scrollBy(0, focused.getBoundingClientRect().top - place.at);
  settled = true;
}

function drawFigures() {
  byId("picture").replaceChildren(picture());
  for (const holder of document.querySelectorAll("[data-section]")) {
    const section = data.sections[holder.dataset.section];
    holder.replaceChildren(section.curves.length ? curvesChart(section) : table(section.name, section.columns, section.rows));
  }
}

for (const paragraph of document.querySelectorAll(".prose")) paragraph.replaceChildren(...prose(paragraph.textContent));
setUpList();
drawFigures();
history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("click", ({ target }) => target.closest("a") && remember(target.closest("a")), true);
addEventListener("scroll", () => {
  clearTimeout(scrolling);
  scrolling = setTimeout(remember, 150);
});
byId("go").addEventListener("submit", (event) => {
  event.preventDefault();
  const typed = event.target[0].value.trim(), word = lookUp(typed);
  if (!typed) return;
  remember();
  event.target.reset();
  location.hash = address(word ? { word: word.word } : { q: typed, show: "all" });
});
route();
