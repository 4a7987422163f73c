// Scores are lists with a number for each entry, and 0 for no match. Maps would be too slow to type with.

const noScores = () => new Float64Array(entries.length);

function added(lists) {
  const totals = noScores();
  for (const list of lists) {
    for (let number = 0; number < list.length; number++) totals[number] += list[number];
  }
  return totals;
}

// So that the best score is `weight`.
function scaled(scores, weight) {
  const best = scores.reduce((most, score) => Math.max(most, score), 0) || 1;
  return scores.map((score) => (weight * score) / best);
}

// The entries that have a score. Sorting keeps the order of ties, so the nearer and newer wins one.
function bestFirst(scores) {
  const found = nearestAndNewest.filter((entry) => scores[entry.number]);
  return found.sort((a, b) => scores[b.number] - scores[a.number]);
}
