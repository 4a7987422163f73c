// What needs attention: the queue of `ctx triage`, which takes in all that `ctx validate` finds.

const GROUPS = {
  error: "Errors",
  unseen: "Not looked at",
  misleading: "May mislead a reader",
  unfinished: "Held up or unfinished",
  untidy: "Untidy",
};
const CONCERNS_AT_FIRST = 5;
const OVERLAPS_AT_FIRST = 3;

const { concerns } = data.attention;
const superseded = entries.filter((entry) => entry.mark === "superseded");
const itemsByPlace = new Map(items.map((item) => [`${item.path}:${item.line}`, item]));

// Untidy things may be hundreds, and are counted apart.
const pressing = concerns.filter((concern) => concern.group !== "untidy");

function attentionView() {
  const stale = entries.filter((entry) => entry.mark === "stale");
  const untidy = concerns.length - pressing.length;
  const totals = joined([
    pressing.length > 0 && `${counted(pressing.length, "concern")}, the most harmful first`,
    untidy > 0 && counted(untidy, "untidy thing"),
    stale.length > 0 && `${figure(stale.length)} stale`,
    superseded.length > 0 && `${figure(superseded.length)} superseded`,
  ]);
  return box(
    "reading",
    heading(concerns.length ? "Needs attention" : "Nothing needs attention"),
    note(totals),
    data.attention.notes.map((text) => box("notice calm", withCode(text))),
    Object.keys(GROUPS).map(groupSection),
    listing("Superseded, and no longer given to agents", superseded, supersededRow, CONCERNS_AT_FIRST),
  );
}

function supersededRow(entry) {
  const successors = entry.superseded_by ?? [];
  return entryRow(entry, successors.length > 0 && facts(`superseded by ${successors.join(", ")}`));
}

function groupSection(group) {
  const byType = new Map();
  for (const concern of concerns) {
    if (concern.group === group) append(byType, concern.type, concern);
  }
  if (!byType.size) return null;
  const draw = ([type, own]) => {
    const summary = [tag(type, group === "untidy" ? "" : "warn"), " ", soft(figure(own.length))];
    const list = () =>
      type === "overlap" ? paged(own, overlapRow, OVERLAPS_AT_FIRST) : paged(own, concernRow, CONCERNS_AT_FIRST);
    if (group === "untidy" && own.length > CONCERNS_AT_FIRST) return folding(summary, list, { class: "card type" });
    return html("details", { class: "card type", open: "" }, html("summary", {}, summary), list());
  };
  return section(GROUPS[group], [...byType].map(draw));
}

// The entries or the item that a concern is about. Its `id` may instead be a place in a file.
function subjectsOf(concern) {
  const named = (concern.ids ?? []).map(entryNamed).filter(Boolean);
  if (named.length) return named;
  const item = itemNamed(concern.id) ?? itemsByPlace.get(concern.id);
  if (item) return [item];
  const { path, line } = placeOf(concern);
  const entry = entriesByPath.get(path)?.findLast((other) => other.line <= line);
  const isInside = entry && line < entry.line + entry.text.split("\n").length;
  return isInside ? [entry] : [];
}

function placeOf(concern) {
  const [, path, line] = concern.id.match(/^(.*?)(?::(\d+))?$/s);
  return { path, line: Number(line ?? 0) };
}

function subjectLink(subject) {
  if ("status" in subject) return link(itemAddress(subject), subject.id);
  return link(entryAddress(subject), subject.id);
}

function concernRow(concern) {
  const subjects = subjectsOf(concern);
  const { path, line } = placeOf(concern);
  const isPlace = !subjects.some((subject) => subject.id === concern.id);
  const where = facts(...subjects.map(subjectLink), isPlace && pathLink(path, line));
  return box("row concern", where, html("div", { dir: "auto" }, withCode(concern.message)), actionOf(concern));
}

function actionOf(concern) {
  const dismissal =
    concern.dismissible && ` If all is well: \`ctx dismiss ${concern.ids[0]} ${concern.type} --reason TEXT\``;
  return box("soft", withCode(sentence(concern.action)), dismissal && withCode(dismissal, { linked: false }));
}

function overlapRow(concern) {
  const side = (entry) =>
    html("article", {}, entryRow(entry), html("div", { class: "scrolls", tabindex: 0 }, entryBody(entry)));
  const likeness = concern.message.match(/ is (\d+%) like /)?.[1];
  const sides = subjectsOf(concern).toReversed().map(side);
  return box(
    "row concern",
    likeness && html("strong", {}, `${likeness} alike`),
    box("halves overlap", sides),
    actionOf(concern),
  );
}

// For the view of one entry or item.
function concernsSection(subject) {
  const own = concerns
    .filter((concern) => concern.group !== "untidy" || concern.ids)
    .filter((concern) => subjectsOf(concern).includes(subject));
  const draw = (concern) =>
    box("row", tag(concern.type, "warn"), html("div", { dir: "auto" }, withCode(concern.message)), actionOf(concern));
  return listing(link(address("attention"), "Needs attention"), own, draw, CONCERNS_AT_FIRST);
}
