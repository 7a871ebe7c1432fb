// One class's terms: two tables, the plot, and the passages of the chosen term.

const DIRECTIONS = ["positive", "negative"];
const MOST_ELSEWHERE = 12;
const MOST_FOUND = 200;

// `view` is what the address says, and `shown` is what follows from it.
let view = {};
const shown = { rows: {}, orders: { positive: {}, negative: {} }, nameInPlot: null };

const isSearching = () => view.search.trim() !== "";

// A search covers every term that the page has for the class. Each is on the side that its rates put it on.
function rowsToShow(direction) {
  const { group, measure, search } = view;
  if (!isSearching()) return listOf(group, measure, direction);
  const sideOf = (row) => (hasDirection(measure) && row.rateIn < row.rateOut ? "negative" : "positive");
  const strength = (row) => Math.abs(row.scores[measure] ?? 0) + Math.abs(row.rateIn - row.rateOut) * 1e-9;
  const found = matching(everyRowOf(group).filter((row) => sideOf(row) === direction), search, strength);
  return found.slice(0, MOST_FOUND).map(([, row]) => row);
}

function chosenRow() {
  const firsts = DIRECTIONS.flatMap((direction) => shown.rows[direction].slice(0, 1));
  const first = isSearching() ? matching(firsts, view.search, () => 0)[0]?.[1] : firsts[0];
  return everyRowOf(view.group).find((row) => row.term === view.term) ?? first;
}

function whyNoRows(direction) {
  if (direction === "negative" && !hasDirection(view.measure)) return "This measure has no direction.";
  if (isSearching()) return "No term of this page matches on this side.";
  if (direction === "positive" && !view.group.tokens) return "This class's documents have no terms.";
  if (view.group.documents === report.totals.documents) return "Every document is in this class, so there is nothing to compare with.";
  return "No term points this way, within any --min-df and --max-df.";
}

function termsTable(direction, chosen) {
  const [rows, { measure }] = [shown.rows[direction], view];
  if (!rows.length) return note(whyNoRows(direction));
  const flag = (row) => row.mark && html("span", { class: `flag ${row.mark}`, title: warningOf(row) }, row.mark);
  const score = (row) => row.scores[measure]?.toLocaleString("en", { maximumSignificantDigits: 15 }) ?? "–";
  const columns = [
    { title: "term", text: true, value: (row) => row.spelling, cell: (row) => [button(() => choose(row), isolated(row.spelling)), flag(row)] },
    { title: measure, value: (row) => row.scores[measure] ?? -Infinity, cell: score, hint: report.measureTitles[measure] },
    { title: "in", value: (row) => row.inside, hint: "the class's documents with the term" },
    { title: "out", value: (row) => row.outside, hint: "other documents with the term" },
    { title: "rate in", value: (row) => row.rateIn, cell: (row) => percent(row.rateIn) },
    { title: "rate out", value: (row) => row.rateOut, cell: (row) => percent(row.rateOut) },
  ];
  return sortableTable(columns, rows, shown.orders[direction], (row) => (row === chosen ? "chosen" : undefined));
}

function drawPassages(row) {
  // On a narrow screen a term's passages lie over the page, once the reader has chosen one.
  byId("quotes").classList.toggle("open", Boolean(row && view.term));
  if (!row) return show("passages");
  const quote = ([label, before, match, after]) =>
    html("blockquote", { dir: "auto" }, before, html("mark", {}, match), after, label && label !== row.group.name && note("in ", isolated(label)));
  const found = passagesOf(row);
  const lacking = passages.size
    ? "The page had no room for passages of this term. The command termsift context shows them all."
    : "This page was made without passages, which need the corpus.";
  show(
    "passages",
    html(
      "p", {}, html("strong", {}, isolated(row.spelling)), otherSpellings.has(row.term) && [" (", isolated(row.term), ")"],
      ` is in ${whole(row.inside)} of the class's ${counted(row.group.documents, "document")} and in ${counted(row.outside, "other")}.`,
      row.mark && ` ${warningOf(row)}.`,
    ),
    row.covers && note("It stands for ", isolated(row.covers), " too."),
    found.length > 0 && row.inside > 0 && found.every(([label]) => label !== row.group.name) && note("The page quotes it only from other classes."),
    found.length ? found.map(quote) : note(lacking),
  );
}

function drawElsewhere() {
  const strength = (row) => row.scores.chi2;
  const closest = (group) => matching(group.rows.filter(speaksFor), view.search, strength).slice(0, 1);
  const found = isSearching() ? report.classes.filter((group) => group !== view.group).flatMap(closest) : [];
  const rows = matching(found.map(([, row]) => row), view.search, strength).map(([, row]) => row);
  const link = (row) => button(() => visit(row.group, row, view.search), isolated(row.group.name), ": ", html("em", {}, isolated(row.spelling)));
  const more = rows.length - MOST_ELSEWHERE;
  show("elsewhere", rows.length > 0 && ["Also listed for ", rows.slice(0, MOST_ELSEWHERE).map(link), more > 0 && `and ${whole(more)} more`]);
}

function drawPlot() {
  const ranked = DIRECTIONS.flatMap((direction) => [...shown.rows[direction].entries()]);
  const inTurns = ranked.sort(([one], [other]) => one - other).map(([, row]) => row);
  const rows = everyRowOf(view.group);
  show("plotted", `Rates of ${counted(rows.length, "term")}`);
  shown.nameInPlot = drawRates(rows, inTurns, choose);
}

function drawChoice() {
  const chosen = chosenRow();
  const hadFocus = document.activeElement?.closest("#explorer tbody");
  for (const direction of DIRECTIONS) {
    const scrolled = byId(direction).scrollTop;
    show(direction, termsTable(direction, chosen));
    const [list, line] = [byId(direction), byId(direction).querySelector("tr.chosen")];
    list.scrollTop = scrolled;
    const isHidden = line && (line.offsetTop < scrolled + line.offsetHeight || line.offsetTop + line.offsetHeight > scrolled + list.clientHeight);
    if (isHidden) list.scrollTop = line.offsetTop - list.clientHeight / 2;
  }
  if (hadFocus) document.querySelector("tr.chosen button")?.focus({ preventScroll: true });
  shown.nameInPlot(chosen);
  drawPassages(chosen);
}

function draw(next) {
  const [before, { group, measure, search }] = [view, (view = next)];
  // A browser may put back what the controls held, which need not be what the address says.
  byId("class").selectedIndex = group.place;
  byId("measure").value = measure;
  if (byId("search").value !== search) byId("search").value = search;
  if (group !== before.group || measure !== before.measure || search !== before.search) {
    if (measure !== before.measure) shown.orders = { positive: {}, negative: {} };
    for (const direction of DIRECTIONS) {
      shown.rows[direction] = rowsToShow(direction);
      byId(direction).scrollTop = 0;
    }
    const share = percent(group.documents / report.totals.documents);
    show("about", `${counted(group.documents, "document")} (${share} of all) and ${counted(group.tokens, report.unit)}. Each list has up to ${counted(report.top, "term")}.`);
    show("first-side", hasDirection(measure) ? "For" : "Commonest");
    drawElsewhere();
    drawPlot();
  }
  drawChoice();
}

function go(changes, isStep = true) {
  draw({ ...view, ...changes });
  writeAddress(view, isStep);
}

function choose(row) {
  go({ term: row.term });
  // It must not end up under its own passages.
  if (document.activeElement.closest("tr.chosen")) document.activeElement.scrollIntoView({ block: "nearest" });
}

// From elsewhere on the page. A search brings up a term that the present measure does not list.
function visit(group, row, search = "") {
  const isListed = !row || DIRECTIONS.some((direction) => listOf(group, view.measure, direction).includes(row));
  go({ group, term: row?.term ?? null, search: search || (isListed ? "" : row.spelling) });
  byId("explorer").scrollIntoView();
  (document.querySelector("tr.chosen button") ?? byId("class")).focus({ preventScroll: true });
}

function startExplorer() {
  show("class", report.classes.map((group) => html("option", {}, group.name)));
  show("measure", report.measures.map((name) => html("option", { value: name }, `${name}: ${report.measureTitles[name]}`)));
  byId("class").addEventListener("change", ({ target }) => go({ group: report.classes[target.selectedIndex], term: null }));
  byId("measure").addEventListener("change", ({ target }) => go({ measure: target.value }));
  // A search is one step, however many letters it has.
  byId("search").addEventListener("input", ({ target }) => go({ search: target.value, term: null }, view.search === "" || view.term !== null));
  byId("close").addEventListener("click", () => byId("quotes").classList.remove("open"));
  addEventListener("popstate", () => draw(viewInAddress()));
  addEventListener("pageshow", () => draw(viewInAddress()));
  draw(viewInAddress());
  let width = byId("rates").clientWidth;
  addEventListener("resize", () => {
    if (width === (width = byId("rates").clientWidth)) return;
    drawPlot();
    shown.nameInPlot(chosenRow());
  });
}
