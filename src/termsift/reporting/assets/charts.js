// Axes, and the two charts.

const FRAME = { width: 560, height: 370, left: 70, right: 526, top: 12, bottom: 322 };
const COLOURS = ["#2a7ad4", "#e0701f", "#2e9e5b", "#d1404f", "#8e62c9", "#a07850", "#d060b0", "#7d8794"];

// `place` gives a value's share of the way along the axis.
function logAxis(least, most, label) {
  const first = Math.floor(Math.log10(least));
  const last = Math.max(first + 1, Math.ceil(Math.log10(most)));
  const ticks = Array.from({ length: last - first + 1 }, (_, step) => 10 ** (first + step));
  return { ticks, label, place: (value) => (Math.log10(value) - first) / (last - first) };
}

// A logarithm has no zero, so zero gets a place of its own before the axis.
function rateAxis(least) {
  const axis = logAxis(least, 1, percent);
  return { ...axis, ticks: [0, ...axis.ticks], place: (value) => (value ? 0.13 + 0.87 * axis.place(value) : 0.02) };
}

function tenthsAxis(least, most) {
  const first = Math.floor(least * 10);
  const last = Math.max(first + 1, Math.ceil(most * 10));
  const ticks = Array.from({ length: last - first + 1 }, (_, step) => (first + step) / 10);
  return { ticks, label: (value) => value.toFixed(1), place: (value) => (value * 10 - first) / (last - first) };
}

function chart(across, up, acrossTitle, upTitle, marks) {
  const { width, height, left, right, top, bottom } = FRAME;
  const x = (value) => left + across.place(value) * (right - left);
  const y = (value) => bottom - up.place(value) * (bottom - top);
  const text = (attributes, words) => svg("text", { "text-anchor": "middle", ...attributes }, words);
  return svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${upTitle} against ${acrossTitle}` },
    across.ticks.map((tick) => [
      svg("line", { x1: x(tick), x2: x(tick), y1: top, y2: bottom }),
      text({ x: x(tick), y: bottom + 18 }, across.label(tick)),
    ]),
    up.ticks.map((tick) => [
      svg("line", { x1: left, x2: right, y1: y(tick), y2: y(tick) }),
      text({ x: left - 6, y: y(tick) + 4, "text-anchor": "end" }, up.label(tick)),
    ]),
    text({ x: (left + right) / 2, y: height - 8 }, acrossTitle),
    text({ transform: `translate(13 ${(top + bottom) / 2}) rotate(-90)` }, upTitle),
    marks(x, y),
  );
}

// Earlier terms are named first, wherever there is room.
function ratesChart(rows, chosen, choose) {
  const rates = rows.flatMap((row) => [row.rateIn, row.rateOut]).filter(Boolean);
  const axis = rateAxis(rates.reduce((one, other) => Math.min(one, other), 0.1));
  return chart(axis, axis, "outside the class", "inside the class", (x, y) => {
    const taken = [];
    const name = (row) => {
      const words = [...row.spelling].slice(0, 18).join("");
      const width = words.length * (innerWidth < 550 ? 8.5 : 7) + 4;
      const left = x(row.rateOut) + 6 + width > FRAME.width ? x(row.rateOut) - width - 2 : x(row.rateOut) + 6;
      const box = { left, right: left + width, y: y(row.rateIn) + 4 };
      const overlaps = (other) => Math.abs(other.y - box.y) < 14 && other.left < box.right && box.left < other.right;
      if (taken.length >= 30 || taken.some(overlaps)) return null;
      taken.push(box);
      return svg("text", { class: "name", x: box.left, y: box.y }, words);
    };
    const point = (row) =>
      svg(
        "circle",
        {
          class: `term ${row.rateIn > row.rateOut ? "for" : "against"} ${row === chosen ? "chosen" : standsOut(row) ? "giveaway" : ""}`,
          cx: x(row.rateOut), cy: y(row.rateIn), r: 4.5, click: () => choose(row),
        },
        svg("title", {}, `${row.spelling}: ${percent(row.rateIn)} inside, ${percent(row.rateOut)} outside`),
      );
    const even = svg("line", { class: "even", x1: x(0), y1: y(0), x2: x(1), y2: y(1) });
    return [even, rows.map(point), [...rows.filter((row) => row === chosen), ...rows].map(name)];
  });
}

// `all` holds the points of every chart beside this one, so that they share their axes.
function curvesChart(curves, all, acrossTitle, metric, colourOf) {
  const range = (index) => [Math.min, Math.max].map((extreme) => extreme(...all.map((point) => point[index])));
  const across = acrossTitle === "share" ? tenthsAxis(...range(0)) : logAxis(...range(0), whole);
  const lines = (x, y) =>
    curves.map(([name, points]) =>
      svg(
        "g",
        { style: { color: colourOf(name) } },
        svg("polyline", { points: points.map(([at, value]) => `${x(at)},${y(value)}`).join(" ") }),
        points.map(([at, value]) =>
          svg("circle", { cx: x(at), cy: y(value), r: 3.5 }, svg("title", {}, `${name}: ${value} at ${whole(at)}`)),
        ),
      ),
    );
  const legend = curves.map(([name]) => [html("span", { style: { color: colourOf(name) } }, "● ", isolated(name)), " "]);
  return [chart(across, tenthsAxis(...range(1)), acrossTitle, metric, lines), html("p", { class: "legend" }, legend)];
}
