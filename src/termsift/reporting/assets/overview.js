// The corpus as a whole: its totals, its giveaways and its classes.

const REMARKS = {
  several_classes: "in several classes", no_class: "in no class", no_text: "without text",
  no_label: "left out for lack of a label", filtered: "filtered out", bad: "skipped as bad",
  copies: "left out as copies", repeated_words: "words left out as passages that recur",
  grouped: "more records joined their groups", no_group: "without a group",
};
const FIRST_TERMS = 6;
const FIRST_GIVEAWAYS = 8;

function drawTotals() {
  const { totals, classes } = report;
  const sizes = classes.map((group) => group.documents).sort((one, other) => one - other);
  document.title = `${report.title} – termsift`;
  show("title", isolated(report.title));
  show(
    "facts",
    fact("documents", whole(totals.documents)),
    fact("classes", whole(classes.length)),
    fact("documents in a class", [...new Set([sizes[0], sizes.at(-1)])].map(whole).join(" to ")),
    fact(`${report.unit}s`, whole(totals.tokens)),
    fact(`${report.unit}s in a document`, whole(Math.round(totals.tokens / totals.documents))),
  );
  const remarks = Object.entries(REMARKS).filter(([name]) => totals[name]).map(([name, words]) => `${whole(totals[name])} ${words}`);
  show("remarks", [...remarks, ...report.analysis].join(" · "));
  show("cautions", report.cautions.map((words) => html("p", {}, html("mark", {}, "Take care:"), " ", isolated(`${words}.`))));
}

const classColumn = { title: "class", text: true, value: (group) => group.place, cell: (group) => button(() => visit(group), isolated(group.name)) };

function chips(rows, most) {
  const chip = (row) =>
    html(
      "button",
      { class: isGiveaway(row) ? "giveaway" : undefined, title: row.mark ? warningOf(row) : undefined, click: () => visit(row.group, row) },
      isolated(row.spelling),
    );
  const showAll = () => {
    const rest = rows.slice(most).map(chip);
    more.replaceWith(...rest);
    rest[0].focus();
  };
  const more = button(showAll, "more…");
  return html("span", { class: "chips" }, rows.slice(0, most).map(chip), rows.length > most && more);
}

function drawGiveaways() {
  const groups = report.classes.filter((group) => group.giveaways.length);
  byId("advice").hidden = !groups.length;
  if (!groups.length) return show("giveaways", note("None was found."));
  const worstFirst = (group) => [...group.giveaways].sort((one, other) => isGiveaway(other) - isGiveaway(one));
  const terms = {
    title: "terms",
    text: true,
    value: (group) => -group.giveaways.filter(isGiveaway).length,
    cell: (group) => chips(worstFirst(group), FIRST_GIVEAWAYS),
  };
  const marked = groups.some((group) => group.giveaways.some(isGiveaway));
  show(
    "giveaways",
    note(
      `A class shows its strongest ${whole(report.mostGiveaways)} at most. `,
      marked && [html("mark", {}, "Marked"), " terms mostly stand within the same words, as in a signature, or are in nearly all of their class. "],
      !passages.size && "With passages, the page would tell signatures and addresses from the rest.",
    ),
    html("div", { class: "scrolling tall" }, sortableTable([classColumn, terms], groups)),
  );
}

function drawClasses() {
  const largest = report.classes.reduce((most, group) => Math.max(most, group.documents), 0);
  const best = (group) => listOf(group, report.measure, "positive").slice(0, FIRST_TERMS);
  const columns = [
    classColumn,
    { title: "documents", value: (group) => group.documents, cell: (group) => [whole(group.documents), barOf(group.documents / largest)] },
    { title: `${report.unit}s`, value: (group) => group.tokens },
    { title: `best by ${report.measure}`, text: true, value: (group) => best(group)[0]?.spelling ?? "", cell: (group) => chips(best(group), FIRST_TERMS) },
  ];
  show("classes", sortableTable(columns, report.classes));
}
