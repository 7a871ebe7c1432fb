// An evaluation and a sweep, if the report has them.

function confusionMatrix({ names, matrix }) {
  const name = (text) => html("th", { title: text }, isolated(text || "(no class)"));
  const row = (counts, truth) => {
    const total = counts.reduce((sum, count) => sum + count, 0);
    const cell = (count, predicted) => {
      const colour = truth === predicted ? "--for" : "--against";
      const background = `color-mix(in srgb, var(${colour}) ${count && 60 * Math.sqrt(count / total)}%, transparent)`;
      const title = count ? `${names[truth]} taken for ${names[predicted]}` : undefined;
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
    { title: "class", text: true, value: (row) => row[0], cell: (row) => isolated(row[0]) },
    ...["precision", "recall", "F1"].map((title, index) => ({ title, value: (row) => row[index + 1], cell: (row) => row[index + 1].toFixed(3) })),
  ];
  filled(byId("evaluation"), {}, [
    html("dl", { class: "facts" }, evaluation.figures.map(figure)),
    html("h3", {}, "Confusion matrix"),
    note("A row is a true class, and a column a prediction.", evaluation.leftOut > 0 && ` The ${whole(evaluation.leftOut)} least confused classes are left out.`),
    confusionMatrix(evaluation),
    html("h3", {}, "By class"),
    html("div", { class: "scrolling" }, sortableTable(columns, evaluation.classes, {})),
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
