// The ranked list of `ctx graph read`, for one file. This follows `graph/related.py`, `graph/tiers.py` and
// `graph/likelihood.py`, which supply every weight. A test holds the two to one answer.
//
// Files are their numbers here, which are in the order of their paths. A tier has its `ranked` files, and `explain`
// gives the `layer` and `reason` of each line about one.

const { worth } = data.files;

// The first `limit` files, each with its strongest layer and its reasons, and how many there are in all.
function relatedTo(file, limit) {
  const tiers = [tierOf(observedLines(file.number)), tierOf(declaredLines(file.number)), likelyTier(file)];
  // The tiers take turns, so that a wide one buries no other.
  const ranked = new Set();
  const longest = Math.max(...tiers.map((tier) => tier.ranked.length));
  for (let turn = 0; turn < longest; turn++) {
    for (const tier of tiers) {
      if (turn < tier.ranked.length) ranked.add(tier.ranked[turn]);
    }
  }
  const chosen = new Set([...ranked].slice(0, limit));
  const linesOf = new Map();
  for (const tier of tiers) {
    for (const other of new Set(tier.ranked.filter((number) => chosen.has(number)))) {
      for (const line of tier.explain(other)) append(linesOf, other, line);
    }
  }
  const related = [...linesOf].map(([other, lines]) => {
    const reasons = [...new Set(lines.map((line) => line.reason))].slice(0, data.files.most_reasons);
    return { path: files[other].path, layer: lines[0].layer, reason: reasons.join("; ") };
  });
  return { related, total: ranked.size };
}

function tierOf(lines) {
  const linesOf = new Map();
  for (const line of lines) append(linesOf, line.other, line);
  return { ranked: lines.map((line) => line.other), explain: (other) => linesOf.get(other) };
}

const ascending = (a, b) => a - b;

function sourcesOf(number, layer) {
  return data.files.edges[layer]
    .filter(([, target]) => target === number)
    .map(([source]) => source)
    .sort(ascending);
}

function targetsOf(number, layer) {
  return data.files.edges[layer]
    .filter(([source]) => source === number)
    .map(([, target]) => target)
    .sort(ascending);
}

function observedLines(number) {
  const layer = "observed_coverage";
  const edges = data.files.edges[layer].filter(([source, target]) => source === number || target === number);
  edges.sort((a, b) => b[2] - a[2] || a[0] - b[0] || a[1] - b[1]);
  return edges.map(([source, target, count]) => {
    if (target === number) return { other: source, layer, reason: `${counted(count, "test")} there reached this` };
    return { other: target, layer, reason: `reached by ${counted(count, "test")} here` };
  });
}

function declaredLines(number) {
  const layer = "declared_crosscutting";
  return [
    ...sourcesOf(number, layer).map((other) => ({ other, layer, reason: "its CROSSCUTTING_SCOPE covers this" })),
    ...claimedLines(number),
    ...targetsOf(number, layer).map((other) => ({ other, layer, reason: "in this test's CROSSCUTTING_SCOPE" })),
  ];
}

function surfacesOver(number) {
  return new Set([...surfaces.keys()].filter((surface) => numbersUnder(surface).includes(number)));
}

// The files that a task or an entry names together with this one. The narrowest claims come first.
function claimedLines(number) {
  const over = surfacesOver(number);
  const timesSeen = new Map();
  const lines = [];
  for (const { layer, owner, size, surfaces: named } of data.files.claims) {
    if (!named.some((surface) => over.has(surface))) continue;
    const reason = `both in the ${layer === "declared_scope" ? "scope" : "surface"} of ${owner}`;
    for (const surface of named) timesSeen.set(surface, 1 + (timesSeen.get(surface) ?? 0));
    // A thousand tasks may name one folder, and a line has room for only a few of them.
    const worthListing = named.filter((surface) => timesSeen.get(surface) <= data.files.most_reasons);
    for (const other of new Set(worthListing.flatMap(numbersUnder))) {
      if (other !== number) lines.push({ other, layer, reason, size });
    }
  }
  return lines.sort((a, b) => a.size - b.size || a.other - b.other);
}

function likelyTier(file) {
  const layers = {
    git_cochange: cochangeParts(file),
    inferred_import: importParts(file),
    inferred_twin: twinParts(file),
    inferred_folder: folderParts(file),
  };
  const totals = new Map();
  for (const parts of Object.values(layers)) {
    for (const [other, { score }] of parts) totals.set(other, (totals.get(other) ?? 0) + score);
  }
  totals.delete(file.number);
  // The project's memory is committed along with everything, and reaches an answer by its anchors instead.
  const isMemory = (number) => files[number].path.startsWith(data.files.memory_folder);
  const ranked = [...totals.keys()].filter((other) => isMemory(file.number) || !isMemory(other));
  ranked.sort((a, b) => totals.get(b) - totals.get(a) || a - b);
  const explain = (other) => {
    const spoke = Object.keys(layers).filter((layer) => layers[layer].has(other));
    return [{ layer: spoke[0], reason: spoke.map((layer) => layers[layer].get(other).reason()).join(", ") }];
  };
  return { ranked, explain };
}

// Each of the next four maps files to their part of the score, and to a function that words the reason.

function cochangeParts(file) {
  const commits = data.files.commits.filter((commit) => commit.files.includes(file.number));
  const total = Math.max(worth.least_total, sum(commits.map((commit) => commit.part)));
  const weights = new Map();
  for (const commit of commits) {
    for (const other of commit.files) weights.set(other, (weights.get(other) ?? 0) + commit.weight);
  }
  const parts = new Map();
  for (const [other, weight] of weights) {
    const together = () => commits.filter((commit) => commit.files.includes(other)).length;
    const reason = () => `changed together in ${together()} of ${counted(commits.length, "commit")}`;
    parts.set(other, { score: (weight / total) * files[other].rarity * files[other].heat, reason });
  }
  return parts;
}

function importParts(file) {
  const part = (words) => (other) => [other, { score: worth.import, reason: () => words }];
  const layer = "inferred_import";
  return new Map([
    ...sourcesOf(file.number, layer).map(part("imports this")),
    ...targetsOf(file.number, layer).map(part("imported here")),
  ]);
}

// A twin in the same folder has the whole score. Those elsewhere share it.
function twinParts(file) {
  const twins = files.filter((other) => other !== file && other.subject === file.subject);
  const scoreOf = (twin) => {
    const whole = twin.is_test === file.is_test ? worth.twin : worth.test_twin;
    return folderOf(twin.path) === folderOf(file.path) ? whole : whole / twins.length;
  };
  return new Map(twins.map((twin) => [twin.number, { score: scoreOf(twin), reason: () => "same name" }]));
}

function folderParts(file) {
  const beside = [...folders.get(folderOf(file.path))].filter((path) => path !== file.path && filesByPath.has(path));
  const share = worth.folder / Math.sqrt(Math.max(1, beside.length));
  const neighbours = beside.map((path) => filesByPath.get(path));
  return new Map(neighbours.map((other) => [other.number, { score: share * other.heat, reason: () => "same folder" }]));
}
