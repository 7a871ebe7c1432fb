// Unpacks what contents.py wrote. A `group` is a class, and a `row` is a term in one class.

const report = JSON.parse(byId("data").textContent);
const otherSpellings = new Map(report.spellings.map(([term, ...spellings]) => [term, spellings]));

function rowOf(group, term, spelling, inside, outside, scores) {
  const rateOut = outside / Math.max(1, report.totals.documents - group.documents);
  return { group, term, spelling: spelling ?? term, scores, inside, outside, rateIn: inside / group.documents, rateOut };
}

for (const [place, group] of report.classes.entries()) {
  group.place = place;
  group.rows = group.rows.map(([term, outside, ...rest]) => {
    const scores = Object.fromEntries(report.measures.map((name, index) => [name, rest[index]]));
    return rowOf(group, term, rest[report.measures.length], scores.df, outside, scores);
  });
  for (const [place, covers] of group.covers) group.rows[place].covers = covers;
  group.giveaways = group.giveaways.map(([place, mark, phrase]) => Object.assign(group.rows[place], { mark, phrase }));
}

const listOf = (group, measure, direction) => (group.lists[`${measure} ${direction}`] ?? []).map((place) => group.rows[place]);
const hasDirection = (measure) => !["df", "cf"].includes(measure);
const speaksFor = (row) => row.rateIn > row.rateOut;

// The class's listed rows, and then the corpus's common terms, which have counts and no other scores.
function everyRowOf(group) {
  if (group.everyRow) return group.everyRow;
  const insides = report.common.map(() => 0);
  for (let at = 0, term = 0; at < group.common.length; at += 2) insides[(term += group.common[at])] = group.common[at + 1];
  const listed = new Set(group.rows.map((row) => row.term));
  const common = report.common.map(([term, documents, spelling], index) =>
    rowOf(group, term, spelling, insides[index], documents - insides[index], { df: insides[index] }),
  );
  return (group.everyRow = [...group.rows, ...common.filter((row) => !listed.has(row.term))]);
}

// For each term, the passages that were sought in each class, or in any.
const passages = new Map(report.passages.map(([term]) => [term, new Map()]));
for (const [term, label, found] of report.passages) passages.get(term).set(label, found.map(([own, ...text]) => [label ?? own, ...text]));

function passagesOf(row) {
  const own = passages.get(row.term) ?? new Map();
  return own.get(row.group.name) ?? own.get(null) ?? [...own.values()][0] ?? [];
}

const isGiveaway = (row) => row.mark === "giveaway";

function warningOf(row) {
  const purity = `${percent(row.inside / (row.inside + row.outside))} of its documents are in this class`;
  if (row.phrase) return `${purity}, mostly within the same words: “${row.phrase}”`;
  return isGiveaway(row) ? `${purity}, and nearly all of the class has it` : purity;
}
