// One class's terms: two tables, the plot, and the passages of the chosen term.

const MEASURE_NAMES = {
  chi2: "chi-square", mi: "mutual information", pmi: "pointwise mutual information", df: "documents", cf: "occurrences",
  g2: "log-likelihood ratio", "log-odds": "log odds ratio", "log-odds-z": "log odds z-score",
  bns: "bi-normal separation",
};
const MOST_ELSEWHERE = 20;

const view = { group: report.classes[0], chosen: null, orders: { positive: {}, negative: {} } };

const folded = (text) => text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ");
const matches = (row, query) => (row.folded ??= folded(`${row.term}\n${row.spelling}`)).includes(query);

// A search also finds the terms that other measures rank high.
function shownRows(direction) {
  const measure = byId("measure").value;
  const query = folded(byId("search").value.trim());
  const listed = listOf(view.group, measure, direction);
  if (!query) return listed;
  const others = view.group.rows
    .filter((row) => row.rateIn >= row.rateOut === (direction === "positive"))
    .sort((one, other) => Math.abs(other.scores[measure]) - Math.abs(one.scores[measure]));
  return [...new Set([...listed, ...others])].filter((row) => matches(row, query));
}

function flagOf(row) {
  if (!row.giveaway) return null;
  return html("span", { class: standsOut(row) ? "flag" : "flag mild", title: warningOf(row) }, standsOut(row) ? "giveaway" : "exclusive");
}

function termsTable(direction) {
  const measure = byId("measure").value;
  const rows = shownRows(direction);
  if (!rows.length) {
    if (byId("search").value.trim()) return note("None of this class's listed terms matches.");
    if (direction === "negative" && ["df", "cf"].includes(measure)) return note("This measure has no direction.");
    if (direction === "positive" && !view.group.tokens) return note("This class's documents have no terms.");
    if (view.group.documents === report.totals.documents) return note("Every document is in this class, so there is nothing to compare with.");
    return note("No term points this way, within any --min-df and --max-df.");
  }
  const score = (row) => row.scores[measure]?.toLocaleString("en", { maximumSignificantDigits: 15 }) ?? "–";
  const columns = [
    { title: "term", text: true, value: (row) => row.spelling, cell: (row) => [button(() => choose(row), isolated(row.spelling)), flagOf(row)] },
    { title: measure, value: (row) => row.scores[measure] ?? -Infinity, cell: score, hint: MEASURE_NAMES[measure] },
    { title: "in", value: (row) => row.inside, hint: "the class's documents with the term" },
    { title: "out", value: (row) => row.outside, hint: "other documents with the term" },
    { title: "rate in", value: (row) => row.rateIn, cell: (row) => percent(row.rateIn) },
    { title: "rate out", value: (row) => row.rateOut, cell: (row) => percent(row.rateOut) },
  ];
  return sortableTable(columns, rows, view.orders[direction], (row) => (row === view.chosen ? "chosen" : undefined));
}

function drawPassages() {
  const row = view.chosen;
  if (!row) return show("passages");
  const quote = ([label, before, match, after]) =>
    html("blockquote", { dir: "auto" }, before, html("mark", {}, match), after, label !== row.group.name && note(isolated(label)));
  const found = passagesOf(row);
  const lacking = passages.size ? "The page holds no passages of this term." : "This page was made without passages, which need the corpus.";
  show(
    "passages",
    html(
      "p", {}, html("strong", {}, isolated(row.spelling)), row.spelling !== row.term && [" (", isolated(row.term), ")"],
      ` is in ${whole(row.inside)} of the class's ${counted(row.group.documents, "document")} and in ${counted(row.outside, "other")}.`,
      row.giveaway && ` ${warningOf(row)}.`,
    ),
    found.length ? found.map(quote) : note(lacking),
  );
}

function drawElsewhere() {
  const query = folded(byId("search").value.trim());
  const speaksFor = (group) => group.rows.find((row) => row.rateIn > row.rateOut && matches(row, query));
  const rows = query ? report.classes.filter((group) => group !== view.group).map(speaksFor).filter(Boolean) : [];
  const links = rows.slice(0, MOST_ELSEWHERE).map((row) => button(() => openClass(row.group, row), isolated(row.group.name)));
  show("elsewhere", rows.length > 0 && ["Also listed for: ", links, rows.length > links.length && `and ${whole(rows.length - links.length)} more`]);
}

function choose(row) {
  const hadFocus = document.activeElement.closest("tbody");
  view.chosen = row;
  for (const direction of ["positive", "negative"]) {
    const scrolled = byId(direction).scrollTop;
    show(direction, termsTable(direction));
    byId(direction).scrollTop = scrolled;
  }
  if (hadFocus) document.querySelector("tr.chosen button")?.focus({ preventScroll: true });
  const [positive, negative] = ["positive", "negative"].map(shownRows);
  const inTurns = [...positive.entries(), ...negative.entries()].sort(([one], [other]) => one - other).map(([, each]) => each);
  show("rates", ratesChart([...new Set(row ? [...inTurns, row] : inTurns)], row, choose));
  drawPassages();
}

function drawClass(row) {
  const { documents, tokens } = view.group;
  const share = percent(documents / report.totals.documents);
  show("about", `${counted(documents, "document")} (${share} of all) and ${counted(tokens, report.unit)}. Each list has up to ${counted(report.top, "term")}.`);
  drawElsewhere();
  choose(row ?? shownRows("positive")[0] ?? shownRows("negative")[0]);
  for (const direction of ["positive", "negative"]) byId(direction).scrollTop = 0;
}

function openClass(group, row) {
  view.group = group;
  byId("class").selectedIndex = report.classes.indexOf(group);
  drawClass(row);
  // Focus also scrolls the row into view within its table.
  (document.querySelector("tr.chosen button") ?? byId("class")).focus();
  byId("explorer").scrollIntoView();
}

function startExplorer() {
  show("class", report.classes.map((group) => html("option", {}, group.name)));
  show("measure", report.measures.map((name) => html("option", { value: name }, `${name}: ${MEASURE_NAMES[name] ?? name}`)));
  byId("measure").value = report.measure;
  byId("class").addEventListener("change", () => {
    view.group = report.classes[byId("class").selectedIndex];
    drawClass();
  });
  byId("measure").addEventListener("change", () => {
    view.orders = { positive: {}, negative: {} };
    drawClass();
  });
  byId("search").addEventListener("input", () => drawClass());
  drawClass();
}
