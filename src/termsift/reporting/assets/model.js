// Unpacks what contents.py wrote.

const report = JSON.parse(byId("data").textContent);

for (const group of report.classes) {
  group.rows = group.rows.map(([term, outside, ...rest]) => {
    const scores = Object.fromEntries(report.measures.map((name, index) => [name, rest[index]]));
    const rateOut = outside / Math.max(1, report.totals.documents - group.documents);
    const spelling = rest[report.measures.length] ?? term;
    return { group, term, spelling, scores, inside: scores.df, outside, rateIn: scores.df / group.documents, rateOut };
  });
  group.giveaways = group.giveaways.map(([place, phrase]) => Object.assign(group.rows[place], { giveaway: true, phrase }));
}

const listOf = (group, measure, direction) => (group.lists[`${measure} ${direction}`] ?? []).map((place) => group.rows[place]);

const passages = new Map(report.passages.map(([term, label, found]) => [JSON.stringify([term, label]), found]));
const passagesIn = (label, row) => passages.get(JSON.stringify([row.term, label]));
// A term against a class is shown from any class.
const passagesOf = (row) => passagesIn(row.group.name, row) ?? (row.rateIn < row.rateOut ? passagesIn(null, row) : null) ?? [];

// A label that was copied into the text is in nearly all of its class.
const marksClass = (row) => row.giveaway && row.rateIn >= 0.9;
const standsOut = (row) => Boolean(row.phrase) || marksClass(row);

function warningOf(row) {
  const purity = `${percent(row.inside / (row.inside + row.outside))} of its documents are in this class`;
  if (marksClass(row)) return `${purity}, and nearly all of the class has it`;
  return row.phrase ? `${purity}, mostly within the same words: “${row.phrase}”` : purity;
}
