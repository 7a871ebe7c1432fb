// The terms that rise and fall, if the classes are periods.

const SPARK = { width: 150, height: 26, edge: 3 };

function sparkline({ rates }, { periods, places, baseline }) {
  const { width, height, edge } = SPARK;
  const most = rates.reduce((one, other) => Math.max(one, other));
  const x = (place) => edge + ((width - 2 * edge) * (place - places[0])) / (places.at(-1) - places[0]);
  const points = rates.map((rate, period) => [x(places[period]), height - edge - ((height - 2 * edge) * rate) / (most || 1)]);
  return svg(
    "svg", { class: "spark", viewBox: `0 0 ${width} ${height}`, role: "img" },
    svg("title", {}, `highest in ${periods[rates.indexOf(most)]}, at ${percent(most)}`),
    baseline && svg("rect", { x: x(baseline[0]), width: x(baseline[1]) - x(baseline[0]), height }),
    svg("polyline", { points: pointsOf(points) }),
  );
}

function trendsTable(rows, trends) {
  if (!rows.length) return note("No term does.");
  const { periods, baseline } = trends;
  const peakOf = ({ rates }) => rates.reduce((best, rate, period) => (rate > rates[best] ? period : best), 0);
  const visitPeak = (row) => {
    const group = report.classes.find((each) => each.name === periods[peakOf(row)]);
    visit(group, everyRowOf(group).find((each) => each.term === row.term));
  };
  const rateIn = (period) => ({ title: periods.at(period), value: (row) => row.rates.at(period), cell: (row) => percent(row.rates.at(period)) });
  const columns = [
    { title: "term", text: true, value: (row) => row.spelling, cell: (row) => button(() => visitPeak(row), isolated(row.spelling)) },
    { title: "score", value: (row) => row.score, cell: (row) => row.score.toLocaleString("en", { maximumSignificantDigits: 3 }) },
    ...(baseline ? [{ title: "period", text: true, value: (row) => report.classes.findIndex((each) => each.name === row.period), cell: (row) => row.period }] : []),
    rateIn(0),
    { title: "over time", text: true, value: peakOf, cell: (row) => sparkline(row, trends), hint: "sorts by the period of the highest rate" },
    rateIn(-1),
  ];
  return html("div", { class: "scrolling tall" }, sortableTable(columns, rows));
}

function drawTrends(trends) {
  const side = (title, kind, rows) => html("div", { class: `${kind}-side` }, html("h3", { class: kind }, title), trendsTable(rows, trends));
  filled(byId("trends"), {}, [
    note(
      "Each line is the share of documents with the term, on its own scale.",
      trends.baseline && " Later periods are compared with the trend of the shaded ones.",
      trends.leftOut > 0 && ` The lines leave out ${counted(trends.leftOut, "period")} with very few documents.`,
    ),
    html("div", { class: "columns" }, side("Rising", "for", trends.rising), side("Falling", "against", trends.falling)),
  ]).hidden = false;
}
