// The board: all the work by its state, in a lane for each goal or each section.

const COLUMNS = [
  { title: "Ready", statuses: ["proposed"] },
  { title: "In progress", statuses: ["progress"] },
  { title: "Blocked", statuses: ["blocked"] },
  { title: "Done", statuses: ["done", "skipped"] },
];
const LANES_AT_FIRST = 12;
const CARDS_AT_FIRST = 6;
// A column is twice as wide if some lane has at least this many cards in it.
const CARDS_IN_A_WIDE_COLUMN = 4;
const BLOCKERS_NAMED = 4;

const tasks = items.filter((item) => !item.is_goal);
const goals = items.filter((item) => item.is_goal);
const turns = new Map(itemsAt(data.work.ready).map((task, turn) => [task, turn]));

function workView(id) {
  if (!id) return boardView(goals.length ? "goal" : "section");
  const item = itemNamed(id);
  if (!item) return noSuch("item", id, html("p", {}, link(address("work"), "See the board")));
  return taskView(item);
}

function boardView(grouping) {
  if (!["goal", "section"].includes(grouping)) return noSuch("view", `board/${grouping}`);
  if (!items.length)
    return box("narrow", heading("There are no tasks yet"), note("Start with ", code("ctx task add"), "."));
  const lanes = grouping === "goal" ? lanesByGoal() : lanesBySection();
  const list = box("lanes");
  const choice = (name) =>
    html("a", { href: address("board", name), "aria-current": name === grouping && "true" }, `By ${name}`);
  const totals = COLUMNS.slice(0, -1).map(
    (column) => `${figure(inColumn(column, tasks).length)} ${column.title.toLowerCase()}`,
  );
  return box(
    "",
    heading("Work"),
    note(joined([progressOf(tasks).text, ...totals])),
    data.work.stuck.length > 0 && cycleNotice(itemsAt(data.work.stuck)),
    box(
      "toolbar",
      filterField("Filter the work", list, (typed) => drawLanes(lanes, typed)),
      box("choices", choice("goal"), choice("section")),
    ),
    list,
  );
}

function cycleNotice(stuck) {
  const text = `A cycle holds up ${counted(stuck.length, "task")}: ${someOf(stuck.map((item) => item.id))}. `;
  return box("notice", withReferences(text), link(address("attention"), "See how to break it"));
}

function lanesByGoal() {
  const lanes = goals.map((goal) => ({ name: goal.title, goal, tasks: goal.work }));
  const loose = tasks.filter((task) => !task.goals.length);
  if (loose.length) lanes.push({ name: "No goal", tasks: loose });
  return lanes;
}

function lanesBySection() {
  const bySection = new Map();
  for (const task of tasks) append(bySection, task.archived ? "Archived" : task.section || "No section", task);
  return [...bySection].map(([name, own]) => ({ name, tasks: own }));
}

// Lanes in which nothing is left to do come last.
function drawLanes(lanes, typed) {
  let shown = lanes.map((lane) => ({ ...lane, cards: lane.tasks }));
  if (typed) shown = narrowed(shown, filterFor(typed));
  if (!shown.length) return note("No matches.");
  const isFinished = (lane) => lane.tasks.length > 0 && lane.tasks.every(isClosed);
  const inOrder = shown.toSorted((a, b) => isFinished(a) - isFinished(b));
  const widths = widthsFor(shown.map((lane) => lane.cards));
  return paged(inOrder, (lane) => drawLane(lane, widths), LANES_AT_FIRST);
}

function narrowed(lanes, fits) {
  const textOf = (item) =>
    (item.folded ??= folded(joined([item.id, stateOf(item), holderOf(item), item.title, item.section], " ").join("")));
  const kept = [];
  for (const lane of lanes) {
    const cards = lane.tasks.filter((task) => fits(textOf(task)));
    if (cards.length) kept.push({ ...lane, cards });
    else if (lane.goal && fits(textOf(lane.goal))) kept.push(lane);
  }
  return kept;
}

function progressBar(some) {
  const { done, total, text } = progressOf(some);
  return html(
    "span",
    { class: "completion" },
    html("progress", { value: done, max: total || 1, "aria-hidden": "true" }),
    text,
  );
}

function drawLane(lane, widths) {
  const name = lane.goal ? link(itemAddress(lane.goal), inline(lane.name)) : inline(lane.name);
  const about = lane.goal && soft(joined([lane.goal.id, lane.goal.area]));
  return html(
    "section",
    { class: "lane" },
    box("lane-head", html("h2", {}, name), about, progressBar(lane.tasks)),
    drawColumns(lane.cards, widths),
  );
}

// Ready tasks are in the order in which `ctx next` gives them.
function inColumn(column, some) {
  const own = some.filter((task) => column.statuses.includes(task.status));
  return own.sort((a, b) => (turns.get(a) ?? Infinity) - (turns.get(b) ?? Infinity) || 0);
}

// A column has one width in all the lanes, so that they line up. One that is empty in them all takes little room.
function widthsFor(lanes) {
  const widthOf = (column) => {
    const counts = lanes.map((own) => own.filter((task) => column.statuses.includes(task.status)).length);
    if (counts.some((count) => count >= CARDS_IN_A_WIDE_COLUMN)) return "minmax(0, 2fr)";
    return counts.some(Boolean) ? "minmax(0, 1fr)" : "max-content";
  };
  return COLUMNS.map(widthOf).join(" ");
}

function drawColumns(some, widths = widthsFor([some])) {
  const draw = (column) => {
    const own = inColumn(column, some);
    return box(
      own.length ? "column" : "column empty",
      html("h3", { class: column.statuses[0] }, column.title, " ", soft(figure(own.length))),
      box("cards", paged(own, taskCard, CARDS_AT_FIRST)),
    );
  };
  return html("div", { class: "board", style: `--widths: ${widths}` }, COLUMNS.map(draw));
}

function taskCard(task) {
  const parent = items[task.parent_item];
  const marks = [
    task.status === "skipped" && tag("skipped"),
    task.open && task.priority && tag(task.priority),
    criticalSteps.has(task) && tag("critical path", "critical"),
  ];
  const card = row(
    itemAddress(task),
    shortTitle(task),
    facts(task.id, holderOf(task), parent && !parent.is_goal && `part of ${parent.id}`),
    task.waits_for.length > 0 && html("small", { class: "waits" }, `Waits for ${someOf(task.waits_for)}`),
    marks.some(Boolean) && tags(marks),
  );
  card.classList.add("task", task.status);
  card.classList.toggle("closed", isClosed(task));
  return card;
}

function someOf(names) {
  const named = names.slice(0, BLOCKERS_NAMED).join(", ");
  if (names.length <= BLOCKERS_NAMED) return named;
  return `${named} and ${figure(names.length - BLOCKERS_NAMED)} more`;
}
