// One task or goal: all that is written of it, its cone as a picture and as lists, and what is known.

// A title longer than this is a paragraph. Its first sentence is then the heading, and the rest is text.
const LONGEST_HEADING = 110;
// The end of the bold words that open a title, or of its first sentence or clause outside code.
const OPENING = /^(\*\*.{10,200}?\*\*|(?:`[^`]*`|[^`*\[(]|\([^)]*\)){20,200}?(?=[.:;] | — ))[.:;]?(?: —)? (.+)$/s;
// A title has lost its line breaks. One before a label such as `**Context**:` is given back.
const BEFORE_A_LABEL = / (?=\*\*\p{L}[^*]{0,60}(?:\*\*:|:\*\*))/gu;
const PATHS_IN_WORDS = [
  "No chain of blocking tasks leads from this goal to here.",
  "One chain of blocking tasks leads from this goal to here, so dropping any task on it cuts this one off.",
  "Two or more separate chains of blocking tasks lead from this goal to here.",
];
const LISTED_AT_FIRST = 15;

function taskView(item) {
  const source = { path: item.path, own: itemAddress(item) };
  const [title, rest] = titleAndRest(item.title);
  const text = [rest.replace(BEFORE_A_LABEL, "\n\n"), item.text].filter(Boolean).join("\n\n");
  const parent = items[item.parent_item];
  const shownTitle = heading(inline(title, source));
  shownTitle.classList.toggle("long", title.length > LONGEST_HEADING);
  return box(
    "",
    crumbs(
      link(address("work"), "Work"),
      item.section && inline(item.section),
      parent && link(itemAddress(parent), parent.id),
    ),
    shownTitle,
    html("p", { class: "note facts" }, joined(factsOf(item))),
    withAside(
      [
        cycleWarning(item),
        item.waits_for.length > 0 && box("notice calm", withReferences(`Waits for ${item.waits_for.join(", ")}.`)),
        text && box("card padded", markdown(text, source)),
        listing("Notes for whoever takes it next", item.handovers, (text) => box("row", inline(text, source))),
        coneView(item),
        item.work.length > 0 && section(["Its work ", progressBar(item.work)], drawColumns(item.work)),
        listing("Part of", parent ? [parent] : [], itemRow),
        listing("Subtasks", item.subtasks, itemRow),
        box(
          "halves",
          coneList("Needs", item, itemsAt(item.needs), blockersOf),
          coneList("Blocks", item, itemsAt(item.blocks), blockedBy),
        ),
        fieldsOf(item, source),
      ],
      [knowledgeFor(item), concernsSection(item)],
    ),
  );
}

function titleAndRest(title) {
  const parts = title.length > LONGEST_HEADING && title.match(OPENING);
  return parts ? parts.slice(1) : [title, ""];
}

function factsOf(item) {
  return [
    item.id,
    stateTag(item),
    holderOf(item),
    item.priority && `${item.priority} priority`,
    criticalSteps.has(item) && tag("on the critical path", "critical"),
    item.archived && "archived",
    html("span", { class: "path" }, breakable(item.path), `:${item.line}`),
  ];
}

const blockersOf = (item) => itemsAt(item.blockers);
const blockedBy = (item) => item.blocked;

// All that can be reached one way. It has the start only if that is in a cycle.
function reachedFrom(start, next) {
  const reached = new Set(next(start));
  for (const item of reached) {
    for (const other of next(item)) reached.add(other);
  }
  return reached;
}

function cycleWarning(item) {
  if (reachedFrom(item, blockersOf).has(item)) {
    return box(
      "notice",
      "This is in a cycle: in the end it waits for itself. ",
      link(address("attention"), "See how to break it"),
    );
  }
  return itemsAt(data.work.stuck).includes(item) && cycleNotice([item]);
}

// One half of the cone, nearest first, with what each member is joined to.
function coneList(title, item, members, next) {
  if (!members.length) return null;
  const beyond = reachedFrom(item, next);
  for (const listed of [item, ...members]) beyond.delete(listed);
  const verb = next === blockersOf ? "blocks" : "after";
  const draw = (member) => {
    const joinedTo = [item, ...members].filter((other) => next(other).includes(member));
    return itemRow(member, facts(`${verb} ${someOf(joinedTo.map((other) => other.id))}`));
  };
  const further =
    beyond.size > 0 && note(`And ${figure(beyond.size)} more that it ${title.toLowerCase()}, further off.`);
  return section(title, box("card", paged(members, draw, LISTED_AT_FIRST)), further);
}

function fieldsOf(item, source) {
  const lines = (texts) => texts.map((text) => html("div", { dir: "auto" }, inline(text, source)));
  const pathLines = (paths) => paths.map((path) => html("div", {}, pathLink(path)));
  const paths = new Map(item.paths.map(([goal, count]) => [items[goal], count]));
  const goalLine = (goal) =>
    html(
      "div",
      {},
      link(itemAddress(goal), `${goal.id} `, inline(goal.title)),
      paths.has(goal) && facts(PATHS_IN_WORDS[paths.get(goal)]),
    );
  const fields = [
    ["Goal", item.goals.map(itemNamed).map(goalLine)],
    ["Area", item.area ? [item.area] : []],
    ["Acceptance", lines(item.accept)],
    ["Evidence", lines(item.evidence)],
    ["Surface", pathLines(item.surface)],
    ["Scope", pathLines(item.scope)],
    [
      "Tags",
      joined(
        item.tags.map((name) => link(address("search", name), name)),
        ", ",
      ),
    ],
  ].filter(([, values]) => values.length);
  if (!fields.length) return null;
  return section(
    "Details",
    html(
      "dl",
      { class: "card padded" },
      fields.map(([name, values]) => [html("dt", {}, name), html("dd", {}, values)]),
    ),
  );
}

function knowledgeFor(item) {
  const command = `ctx packet ${item.id}`;
  const known = knownSection(
    item.known,
    "No entry is anchored to this work by a file, a tag or its source.",
    `${command} --limit 0`,
  );
  if (item.related) return [known, listing("Related by its words and files", item.related, reasonRow)];
  return [known, item.open && note(code(command), " also finds entries by its words and files.")];
}
