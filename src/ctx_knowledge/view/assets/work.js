// An item's cone: time runs from left to right, with the reasons above and the files below.

const items = data.items;
const critical = new Map(data.critical.map((number, place) => [items[number], place]));
const NODE = { height: 76, gap: 14, narrowest: 150, widest: 220, margin: 34 };
const MOST_FILES = 12;
const FRAGILITY = ["no blocks-path", "brittle: one blocks-path", "two or more disjoint blocks-paths"];
let workPicker;

function workView(id) {
  if (!items.length) return note("There are no tasks yet. Start with: ctx task add");
  const item = items.find((other) => other.id === id) ?? items[data.critical[0]] ?? items[0];
  const draw = (other) =>
    html(
      "a",
      { class: other.isGoal ? "row goal" : "row", href: href("work", other.id) },
      html("small", {}, `${other.id} · ${other.status}`),
      other.title.length > 90 ? `${other.title.slice(0, 90)}…` : other.title,
    );
  workPicker ??= picker("Filter work", items, (other) => `${other.id} ${other.status} ${other.title}`, draw);
  const state = item.waits.length ? `waits for ${item.waits.join(", ")}` : item.open && !item.isGoal && "ready";
  const key = (style, text) => html("span", {}, html("i", { class: style }), text);
  const middle = html(
    "div",
    {},
    html("h1", {}, item.title.length > 200 ? `${item.title.slice(0, 200)}…` : item.title),
    note([item.id, item.status, state, critical.has(item) && "on the critical path"].filter(Boolean).join(" · ")),
    item.title.length > 200 && note(item.title),
    html("div", { class: "card stage" }, coneView(item)),
    html("div", { class: "legend" }, key("", "blocks"), key("lit", "critical path"), key("member", "serves or touches")),
    item.truncated && note("The cone is cut at 4 hops and 50 items each way."),
    item.isGoal && section("Its work", items.filter((other) => other.goals.some(([goal]) => items[goal] === item)), draw),
  );
  return panes(workPicker, href("work", item.id), middle, itemPanel(item));
}

function itemPanel(item) {
  const row = (...children) => html("div", { class: "row" }, children);
  return [
    section("Relevant discoveries", item.discoveries, ([entry, ...why]) => entryView(data.entries[entry], ...why)) || [
      html("h2", {}, "Relevant discoveries"),
      note("No entry shares a surface, a tag or a source with this."),
    ],
    item.unlisted > 0 && note(`And ${item.unlisted} more, which ctx packet --limit 0 lists.`),
    item.withheld > 0 && note(`${counted(item.withheld, "entry", "entries")} withheld as stale.`),
    section("Fragility", item.goals, ([goal, paths]) => row(`${items[goal].id} `, tag(FRAGILITY[paths], paths < 2 ? "warn" : ""))),
    section("Acceptance", item.accept, row),
    section("Evidence", item.evidence, row),
  ];
}

// Each item's column: as far from the middle as its longest chain to there, so that every edge points right.
function columnsOf(item, past, future) {
  const columns = new Map([[item, 0], ...past.map((other) => [other, -1]), ...future.map((other) => [other, 1])]);
  const edges = [...columns.keys()].flatMap((later) => later.after.map((number) => [items[number], later]));
  const drawn = edges.filter(([earlier]) => columns.has(earlier));
  for (let round = 0; round < columns.size; round++) {
    for (const [earlier, later] of drawn) {
      if (columns.get(earlier) < columns.get(later)) continue;
      if (columns.get(later) < 0) columns.set(earlier, columns.get(later) - 1);
      else if (columns.get(later) > 0) columns.set(later, columns.get(earlier) + 1);
    }
  }
  const used = [...new Set(columns.values())].sort((a, b) => a - b);
  return [used.map((place) => [...columns.keys()].filter((other) => columns.get(other) === place)), used.indexOf(0), drawn];
}

function coneView(item) {
  const [past, future] = [item.past, item.future].map((numbers) => numbers.map((n) => items[n]).filter((other) => !other.isGoal));
  const [columns, middle, edges] = columnsOf(item, past, future);
  const members = [item, ...past, ...future];
  const goalNumbers = [...item.past, ...item.future, ...members.flatMap((other) => other.goals.map(([goal]) => goal))];
  const goals = [...new Set(goalNumbers)].map((number) => items[number]).filter((goal) => goal.isGoal && goal !== item);
  const areas = [...new Set([item, ...goals].map((goal) => goal.area).filter(Boolean))];
  const allFiles = [...new Set(members.flatMap((other) => other.surface))];
  const files = allFiles.slice(0, MOST_FILES);

  const room = document.querySelector("main").clientWidth - (innerWidth > 1050 ? 642 : 52);
  const across = Math.max(columns.length, goals.length, areas.length, Math.min(files.length, 4));
  const width = Math.max(room, across * NODE.narrowest);
  const step = width / columns.length;
  const planeTop = 22 + (areas.length ? 52 : 0) + (goals.length ? 88 : 0);
  const planeHeight = Math.max(2, ...columns.map((column) => column.length)) * (NODE.height + NODE.gap) + 56;
  const boxes = new Map();
  const place = (key, x, y, most, height) => {
    const wide = Math.min(most - NODE.margin, NODE.widest);
    boxes.set(key, { x, y, left: x - wide / 2, right: x + wide / 2, top: y - height / 2, bottom: y + height / 2 });
  };
  const spread = (keys, y, height) => keys.forEach((key, n) => place(key, (width * (n + 0.5)) / keys.length, y, width / keys.length, height));
  columns.forEach((column, x) =>
    column.forEach((other, y) => {
      const offset = (y - (column.length - 1) / 2) * (NODE.height + NODE.gap);
      place(other, step * (x + 0.5), planeTop + 10 + planeHeight / 2 + offset, step, NODE.height);
    }),
  );
  spread(areas.map((area) => `area ${area}`), 38, 28);
  spread(goals, planeTop - 50, 58);
  // A file hangs under the items that touch it, so that fewer lines cross.
  const touching = (file) => members.filter((other) => other.surface.includes(file)).map((other) => boxes.get(other).x);
  const centre = (file) => touching(file).reduce((sum, x, _, all) => sum + x / all.length, 0);
  files.sort((a, b) => centre(a) - centre(b));
  const fileRows = Math.ceil(files.length / 4);
  for (let row = 0; row < fileRows; row++) spread(files.slice(4 * row, 4 * row + 4), planeTop + planeHeight + 52 + 48 * row, 28);
  const height = planeTop + planeHeight + 22 + (fileRows ? 24 + 48 * fileRows : 0);

  const zone = (name, from, to) =>
    to > from && [
      svg("rect", { class: "zone", x: from * step, y: planeTop, width: (to - from) * step, height: planeHeight, fill: `var(--${name}, transparent)` }),
      svg("text", { x: from * step + 12, y: planeTop + 19 }, name),
    ];
  const down = (above, below, style) => {
    const [a, b] = [boxes.get(above), boxes.get(below)];
    const y = (a.bottom + b.top) / 2;
    return svg("path", { class: style, d: `M${a.x},${a.bottom} C${a.x},${y} ${b.x},${y} ${b.x},${b.top}` });
  };
  const onward = ([earlier, later]) => {
    const [a, b] = [boxes.get(earlier), boxes.get(later)];
    const x = (a.right + b.left) / 2;
    const lit = critical.get(later) === critical.get(earlier) + 1;
    const arrow = `m-6,-4 l6,4 l-6,4`;
    return svg("path", { class: lit && "lit", d: `M${a.right},${a.y} C${x},${a.y} ${x},${b.y} ${b.left - 2},${b.y} ${arrow}` });
  };
  const blocksWithGoal = (goal, other) => other.after.some((n) => items[n] === goal) || goal.after.some((n) => items[n] === other);
  const serves = (goal, other) => other.goals.some(([n]) => items[n] === goal);
  const lines = [
    [item, ...goals].filter((goal) => goal.area).map((goal) => down(`area ${goal.area}`, goal, "member")),
    goals.map((goal) => members.map((other) => (blocksWithGoal(goal, other) ? down(goal, other) : serves(goal, other) && down(goal, other, "member")))),
    members.map((other) => other.surface.filter((file) => boxes.has(file)).map((file) => down(other, file, "member"))),
    edges.map(onward),
  ];

  const node = (key, style, link, ...children) => {
    const box = boxes.get(key);
    const position = `left:${box.left}px;top:${box.top}px;width:${box.right - box.left}px;height:${box.bottom - box.top}px`;
    return html(link ? "a" : "div", { class: `node ${style}`, href: link, style: position, title: key.title ?? key }, children);
  };
  const itemNode = (other, style) =>
    node(other, `${style} ${critical.has(other) ? "lit" : ""}`, href("work", other.id), html("small", {}, `${other.id} · ${other.status}`), html("span", {}, other.title));
  const cut = allFiles.length > files.length ? ` (${files.length} of ${allFiles.length})` : "";
  return html(
    "div",
    { class: "cone", style: `width:${width}px;height:${height}px` },
    svg(
      "svg",
      { width, height, "aria-hidden": "true" },
      zone("past", 0, middle),
      zone("item", middle, middle + 1),
      zone("future", middle + 1, columns.length),
      goals.length > 0 && svg("text", { x: 12, y: 20 }, "Areas and goals"),
      files.length > 0 && svg("text", { x: 12, y: planeTop + planeHeight + 22 }, `Files${cut}`),
      lines,
    ),
    areas.map((area) => node(`area ${area}`, "area", false, area)),
    goals.map((goal) => itemNode(goal, "goal")),
    columns.map((column, x) => column.map((other) => itemNode(other, ["past", "item", "future"][Math.sign(x - middle) + 1]))),
    files.map((file) => node(file, "file", href("files", file), file)),
  );
}
