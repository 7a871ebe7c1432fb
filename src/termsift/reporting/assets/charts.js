// Axes, and the curves of a sweep.

const frameOf = (width, height) => ({ width, height, left: 58, right: width - 22, top: 12, bottom: height - 44 });
const COLOURS = ["#2a7ad4", "#e0701f", "#2e9e5b", "#d1404f", "#8e62c9", "#a07850", "#d060b0", "#7d8794"];

// `place` gives a value's share of the way along the axis.
function logAxis(least, most, label) {
  const first = Math.floor(Math.log10(least));
  const last = Math.max(first + 1, Math.ceil(Math.log10(most)));
  const ticks = Array.from({ length: last - first + 1 }, (_, step) => 10 ** (first + step));
  return { ticks, label, place: (value) => (Math.log10(value) - first) / (last - first) };
}

function tenthsAxis(least, most) {
  const first = Math.floor(least * 10);
  const last = Math.max(first + 1, Math.ceil(most * 10));
  const ticks = Array.from({ length: last - first + 1 }, (_, step) => (first + step) / 10);
  return { ticks, label: (value) => value.toFixed(1), place: (value) => (value * 10 - first) / (last - first) };
}

function chart({ width, height, left, right, top, bottom }, across, up, acrossTitle, upTitle, marks) {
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

// `all` holds the points of every chart beside this one, so that they share their axes.
function curvesChart(curves, all, acrossTitle, metric, colourOf) {
  const range = (index) => [Math.min, Math.max].map((extreme) => extreme(...all.map((point) => point[index])));
  const across = acrossTitle === "share" ? tenthsAxis(...range(0)) : logAxis(...range(0), whole);
  const lines = (x, y) =>
    curves.map(([name, points]) =>
      svg(
        "g",
        { style: { color: colourOf(name) } },
        svg("polyline", { points: pointsOf(points.map(([at, value]) => [x(at), y(value)])) }),
        points.map(([at, value]) =>
          svg("circle", { cx: x(at), cy: y(value), r: 3.5 }, svg("title", {}, `${name}: ${value} at ${whole(at)}`)),
        ),
      ),
    );
  const legend = curves.map(([name]) => [html("span", { style: { color: colourOf(name) } }, "● ", isolated(name)), " "]);
  return [chart(frameOf(480, 330), across, tenthsAxis(...range(1)), acrossTitle, metric, lines), html("p", { class: "legend" }, legend)];
}
