// An evaluation and a sweep, if the report has them.

const NO_CLASS = "(no class)";

function confusionList({ confusions }) {
  if (!confusions.length) return note("There are none.");
  const side = (title, index) => ({ title, text: true, value: (row) => row[index], cell: (row) => isolated(row[index] || NO_CLASS) });
  const documents = { title: "documents", value: (row) => row[2], cell: (row) => [whole(row[2]), barOf(row[2] / confusions[0][2])] };
  return [
    html("div", { id: "confusions", class: "scrolling" }, sortableTable([side("true class", 0), side("taken for", 1), documents], confusions)),
    confusions.some((row) => row.includes("")) &&
      note(`Taken for ${NO_CLASS}: the class was missed, and no wrong one was given. True class ${NO_CLASS}: a wrong class was given, and none was missed.`),
  ];
}

// The worst confusion is the darkest, whatever the size of its class.
function confusionMatrix({ names, matrix, confusions }) {
  const name = (text) => html("th", { title: text }, isolated(text || NO_CLASS));
  const row = (counts, truth) => {
    const cell = (count, predicted) => {
      const strength = count && 75 * Math.sqrt(count / confusions[0]?.[2]);
      const background = truth === predicted ? "var(--chosen)" : `color-mix(in srgb, var(--against) ${strength}%, transparent)`;
      const title = count ? `${names[truth] || NO_CLASS} taken for ${names[predicted] || NO_CLASS}` : undefined;
      return html("td", { style: { background }, title }, count > 0 && whole(count));
    };
    return html("tr", {}, name(names[truth]), counts.map(cell));
  };
  const head = html("thead", {}, html("tr", {}, html("th", {}), names.map(name)));
  return html("div", { class: "wide" }, html("table", { class: "matrix" }, head, html("tbody", {}, matrix.map(row))));
}

function drawEvaluation(evaluation) {
  const figure = ([name, value]) => fact(name.replace("_f1", " F1"), name === "documents" ? whole(value) : value.toFixed(3));
  const columns = [
    { title: "class", text: true, value: (row) => evaluation.classes.indexOf(row), cell: (row) => isolated(row[0]) },
    ...["precision", "recall", "F1"].map((title, index) => ({ title, value: (row) => row[index + 1], cell: (row) => row[index + 1].toFixed(3) })),
  ];
  filled(byId("evaluation"), {}, [
    html("dl", { class: "facts" }, evaluation.figures.map(figure)),
    html(
      "div", { class: "columns" },
      html("div", {}, html("h3", {}, "Commonest confusions"), confusionList(evaluation)),
      html("div", {}, html("h3", {}, "By class"), html("div", { class: "scrolling" }, sortableTable(columns, evaluation.classes))),
    ),
    html("h3", {}, "Confusion matrix"),
    note("A row is a true class, and a column a prediction.", evaluation.leftOut > 0 && ` The ${whole(evaluation.leftOut)} least confused classes are left out.`),
    confusionMatrix(evaluation),
  ]).hidden = false;
}

function drawSweep({ across, metrics }) {
  const draw = () => {
    const { name: metric, summary, models } = metrics[choice.selectedIndex];
    const curves = models.flatMap(([, own]) => own);
    const names = [...new Set(curves.map(([name]) => name))];
    const colourOf = (name) => COLOURS[names.indexOf(name) % COLOURS.length];
    const all = curves.flatMap(([, points]) => points);
    const panel = ([model, own]) => html("div", {}, html("h3", {}, isolated(model)), curvesChart(own, all, across, metric, colourOf));
    show("curves", note(`${summary[0].toUpperCase()}${summary.slice(1)}.`), html("div", { class: "columns" }, models.map(panel)));
  };
  const choice = html("select", { id: "metric", change: draw }, metrics.map(({ name }) => html("option", {}, name)));
  const controls = html("div", { class: "controls" }, html("label", {}, "Metric", choice));
  filled(byId("sweep"), {}, [controls, html("div", { id: "curves" })]).hidden = false;
  draw();
}
