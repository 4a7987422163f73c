// How like a question each entry is, as the cosine of their TF-IDF vectors. This follows `recall/postings.py`.

// Rarity is reckoned as if there were this many more entries, since a few say little about which words are rare.
const UNSEEN_ENTRIES = 10;
// The rarest terms pick the candidates, for as long as they have no more entries than this between them.
const MOST_POSTINGS = 6000;

const numbersByRow = new Map(entries.map((entry) => [entry.row, entry.number]));

// Scores for the `most` entries that are nearest to a text, among those that have one in `wanted`.
function likenessTo(text, wanted, most) {
  const factors = factorsOf(termCounts(text));
  const rough = cosinesBy(rarestOf(factors), factors).map((cosine, number) => wanted[number] && cosine);
  const exact = cosinesBy(factors.keys(), factors);
  const scores = noScores();
  for (const { number } of bestFirst(rough).slice(0, most)) scores[number] = exact[number];
  return scores;
}

// They are in no fixed unit, since only their ratios are used.
function cosinesBy(terms, factors) {
  const cosines = noScores();
  for (const term of terms) {
    const factor = factors.get(term);
    for (const { number, weight } of postingsOf(term)) cosines[number] += factor * weight;
  }
  return cosines;
}

// What each term of the question weighs.
function factorsOf(counts) {
  const factors = new Map();
  for (const [term, count] of counts) {
    const rarity = Math.log((entries.length + UNSEEN_ENTRIES) / (postingsOf(term).length + 0.5));
    factors.set(term, (1 + Math.log(count)) * rarity);
  }
  return factors;
}

function rarestOf(factors) {
  const terms = [...factors.keys()].filter((term) => postingsOf(term).length);
  terms.sort((a, b) => postingsOf(a).length - postingsOf(b).length);
  let cost = 0;
  for (const [position, term] of terms.entries()) {
    cost += postingsOf(term).length;
    if (cost > MOST_POSTINGS && position > 0) return terms.slice(0, position);
  }
  return terms;
}

// The entries that have a term, each with its weight there.
const postingsOf = cached((term) => {
  if (!Object.hasOwn(data.knowledge.postings, term)) return [];
  const [rows, weights] = data.knowledge.postings[term].map((list) => list.split(",").map(Number));
  return rows.map((row, position) => ({ number: numbersByRow.get(row), weight: weights[position] }));
});
