// The plot of each term's rate inside a class against its rate outside.

const MOST_NAMES = 90;
const NAME_HEIGHT = 13;
const REACH = 16; // pixels from a dot within which the pointer means it

// A logarithm has no zero, so zero gets a place of its own before the axis.
function rateAxis(rates) {
  const most = Math.min(1, 1.4 * rates.reduce((one, other) => Math.max(one, other), 0) || 1);
  const least = rates.reduce((one, other) => (other ? Math.min(one, other) : one), most / 10);
  const powers = Array.from({ length: 16 }, (_, step) => 10 ** (step - 15)).filter((power) => least <= power && power <= most);
  const place = (rate) => (rate ? 0.12 + (0.88 * Math.log(rate / least)) / Math.log(most / least) : 0.02);
  return { least, most, ticks: [0, ...powers], label: percent, place };
}

// A dot is grey where the rates are alike, and takes on its side's colour as they part.
function dotOf(row, x, y, isListed) {
  const ratio = Math.abs(Math.log2(row.rateIn / row.rateOut)) || 0;
  const side = ratio < 1 && !isListed ? "even" : speaksFor(row) ? "for" : "against";
  const kind = isGiveaway(row) ? "listed giveaway" : isListed ? "listed" : "";
  return svg("circle", { class: `term ${side} ${kind}`, cx: x.toFixed(1), cy: y.toFixed(1), r: kind ? 3.6 : 1.9 });
}

// Gives a function that names a dot on a free side, where it covers fewest of some dots.
// Widths are measured, as they differ with font and script.
function namer(frame, font, dots = []) {
  const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font });
  const taken = [];
  const overlap = (one, other) => one.left < other.right + 5 && other.left < one.right + 5 && Math.abs(one.y - other.y) < NAME_HEIGHT + 3;
  return ({ row, x, y }, kind = "") => {
    const letters = [...row.spelling];
    const words = letters.length > 26 ? `${letters.slice(0, 25).join("")}…` : row.spelling;
    const width = ruler.measureText(words).width + 4;
    const sides = [[x + 7, y], [x - width - 4, y], [x - width / 2 + 2, y - NAME_HEIGHT + 1], [x - width / 2 + 2, y + NAME_HEIGHT - 1]];
    const isFree = (box) =>
      box.left > frame.left && box.right < frame.width && box.y > 6 && box.y < frame.bottom && !taken.some((other) => overlap(box, other));
    const covered = (box) => dots.filter((dot) => box.left - 2 < dot.x && dot.x < box.right && Math.abs(dot.y - box.y) < 8).length;
    const [box] = sides.map(([left, y]) => ({ left, right: left + width, y })).filter(isFree).sort((one, other) => covered(one) - covered(other));
    if (!box) return null;
    taken.push(box);
    return svg("text", { class: `name ${kind}`, x: box.left, y: box.y + 4 }, words);
  };
}

// Draws the dots once, and gives a function that draws the names for a chosen row. Earlier `listed` rows are named first.
function drawRates(rows, listed, choose) {
  const width = byId("rates").clientWidth;
  const frame = frameOf(width, Math.min(width, 660));
  const [across, up] = ["rateOut", "rateIn"].map((rate) => rateAxis(rows.map((row) => row[rate])));
  const [names, pointed, isListed, dots] = [svg("g", {}), svg("g", {}), new Set(listed), new Map()];
  const plot = chart(frame, across, up, "share of the other documents", "share of the class's documents", (x, y) => {
    for (const row of [...rows.filter((each) => !isListed.has(each)), ...listed]) dots.set(row, { row, x: x(row.rateOut), y: y(row.rateIn) });
    const [least, most] = [Math.max(across.least, up.least), Math.min(across.most, up.most)];
    const even = least < most && svg("line", { class: "even", x1: x(least), y1: y(least), x2: x(most), y2: y(most) });
    return [even, [...dots.values()].map((dot) => dotOf(dot.row, dot.x, dot.y, isListed.has(dot.row))), names, pointed];
  });
  const font = `12px ${getComputedStyle(document.body).fontFamily}`;
  const ring = (dot) => svg("circle", { class: "chosen", cx: dot.x, cy: dot.y, r: 6 });
  const nearest = ({ clientX, clientY }) => {
    const { left, top } = plot.getBoundingClientRect();
    const distance = (dot) => Math.hypot(dot.x - clientX + left, dot.y - clientY + top);
    // Of dots in one place, the highest listed is meant.
    return [...listed.map((row) => dots.get(row)), ...dots.values()]
      .filter((dot) => distance(dot) < REACH)
      .reduce((best, dot) => (best && distance(best) <= distance(dot) ? best : dot), null);
  };
  const point = (dot) => pointed.replaceChildren(...(dot ? [ring(dot), namer(frame, font)(dot, "pointed") ?? ""] : []));
  const click = (event) => nearest(event) && choose(nearest(event).row);
  show("rates", filled(plot, { click, pointermove: (event) => point(nearest(event)), pointerleave: () => point(null) }, []));

  return (chosen) => {
    const name = namer(frame, font, listed.map((row) => dots.get(row)));
    const first = dots.has(chosen) ? [ring(dots.get(chosen)), name(dots.get(chosen), "chosen")] : [];
    const others = listed.filter((row) => row !== chosen).slice(0, 3 * MOST_NAMES).map((row) => name(dots.get(row)));
    names.replaceChildren(...[...first, ...others].filter(Boolean).slice(0, MOST_NAMES));
  };
}
