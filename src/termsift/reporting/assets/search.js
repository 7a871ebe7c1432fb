// Finds terms by what a reader types, which may be any spelling of a stem, or longer than a term.

const UNSPACED = /^[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{M}ー]+$/u;

const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toUpperCase().toLowerCase().replaceAll("ς", "σ").replaceAll("’", "'");

// From the closest kind of match to the loosest. Text without spaces is counted in pairs of characters.
const MATCHES = [
  (form, query) => form === query || form.endsWith(`:${query}`),
  (form, query) => (UNSPACED.test(form) ? query.includes(form) : ` ${query} `.includes(` ${form} `)),
  (form, query) => form.startsWith(query),
  (form, query) => form.includes(query),
];

function closeness(row, query) {
  row.forms ??= [row.spelling, row.term, ...(otherSpellings.get(row.term) ?? [])].map(folded);
  return MATCHES.findIndex((matches) => row.forms.some((form) => matches(form, query)));
}

// Pairs of closeness and row, the closest first. Of equally close rows, `strength` orders.
function matching(rows, typed, strength) {
  const query = folded(typed.trim().replace(/^\*(?=.)|(?<=.)\*$/g, ""));
  const found = rows.map((row) => [closeness(row, query), row]).filter(([kind]) => kind >= 0);
  return found.sort(([kind, row], [otherKind, other]) => kind - otherKind || strength(other) - strength(row));
}
