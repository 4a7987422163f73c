// The picture of an item's cone: what it needs, what it blocks, the goals that it serves and the files that it touches.

// A picture with more than this is no easier to read than the lists beside it, and is slow to arrange.
const MOST_DRAWN = { tasks: 14, goals: 4, paths: 4 };
// How many characters a box has room for.
const ROOM = { task: 54, goal: 52, area: 20, file: 23 };

function coneView(chosen) {
  const picture = pictureOf(chosen);
  if (picture.tasks.length + picture.goals.length + picture.paths.length === 1) return null;
  const layout = layOut(picture);
  const memberships = membershipLines(picture, layout);
  const caption = html("figcaption", { dir: "auto" });

  // Only one box at a time shows its dotted lines, since those of all the boxes would be a thicket.
  const attend = (thing, name) => {
    for (const { line, ends } of memberships) line.classList.toggle("hidden", !ends.includes(thing));
    refill(caption, name || legendOf(picture));
  };
  attend(chosen);
  const size = { width: layout.width, height: layout.height };
  const drawing = svg(
    "svg",
    { ...size, "aria-hidden": "true" },
    arrowheads(),
    zones(picture, layout),
    memberships.map(({ line }) => line),
    blocksLines(picture, layout),
  );
  const cone = html(
    "div",
    { class: "cone", style: `width: ${size.width}px; height: ${size.height}px` },
    drawing,
    coneNodes(picture, layout, attend),
  );
  const stage = html("div", { class: "stage scrolls" }, cone);
  const { x, y } = layout.boxes.get(chosen);
  const whole = html("figure", { class: "card" }, stage, caption);
  const centre = () => {
    stage.scrollTo(x - stage.clientWidth / 2, y - stage.clientHeight / 2);
    whole.classList.toggle("cut", layout.width > stage.clientWidth || layout.height > stage.clientHeight);
  };
  new ResizeObserver(centre).observe(stage);
  return whole;
}

function pictureOf(chosen) {
  const [needs, blocks] = [itemsAt(chosen.needs), itemsAt(chosen.blocks)];
  const nearest = (some) => some.filter((item) => !item.is_goal).slice(0, MOST_DRAWN.tasks);
  const [before, after] = [nearest(needs), nearest(blocks)];
  const members = [...new Set([chosen, ...before, ...after])];
  const allGoals = new Set([
    ...chosen.goals.map(itemNamed),
    ...needs,
    ...blocks,
    ...members.flatMap((task) => task.goals.map(itemNamed)),
  ]);
  const above = [...allGoals].filter((goal) => goal.is_goal && goal !== chosen);
  const allPaths = [...new Set(members.flatMap((task) => task.surface))];
  const shownGoals = above.slice(0, MOST_DRAWN.goals);

  const drawn = new Set([...members, ...shownGoals]);
  const links = [...drawn].flatMap((later) => itemsAt(later.blockers).map((earlier) => [earlier, later]));
  const shownLinks = links.filter(([earlier, later]) => drawn.has(earlier) && earlier !== later);
  const edges = shownLinks.filter((ends) => ends.every((item) => members.includes(item)));
  // A task that is joined to the chosen one only through a goal still belongs on its side of it.
  const order = [
    ...before.filter((task) => !edges.some(([earlier]) => earlier === task)).map((task) => [task, chosen]),
    ...after.filter((task) => !edges.some(([, later]) => later === task)).map((task) => [chosen, task]),
  ];
  const undrawn = (some) => some.filter((item) => !drawn.has(item)).length;
  return {
    chosen,
    before,
    after,
    tasks: members,
    edges,
    order,
    goalEdges: shownLinks.filter((ends) => !edges.includes(ends)),
    goals: shownGoals,
    areas: [...new Set([chosen, ...shownGoals].map((item) => item.area).filter(Boolean))].map((name) => ({ name })),
    paths: allPaths.slice(0, MOST_DRAWN.paths),
    undrawn: {
      needs: undrawn(needs),
      blocks: undrawn(blocks),
      goals: above.length - shownGoals.length,
      paths: Math.max(0, allPaths.length - MOST_DRAWN.paths),
    },
  };
}

function isCriticalEdge([earlier, later]) {
  return criticalSteps.get(later) === criticalSteps.get(earlier) + 1;
}

function legendOf({ edges, goalEdges, goals: above, paths, undrawn }) {
  const key = (style, text) => html("span", {}, html("i", { class: style }), text);
  const left = joined(
    [
      undrawn.needs > 0 && `${undrawn.needs} that it needs`,
      undrawn.blocks > 0 && `${undrawn.blocks} that it blocks`,
      undrawn.goals > 0 && counted(undrawn.goals, "goal"),
      undrawn.paths > 0 && counted(undrawn.paths, "file"),
    ],
    ", ",
  );
  return [
    edges.length + goalEdges.length > 0 && key("", "blocks"),
    edges.some(isCriticalEdge) && key("critical", "critical path"),
    above.length + paths.length > 0 && key("member", "serves or touches"),
    left.length > 0 && html("span", {}, "Not drawn: ", left),
    html("span", { class: "if-cut" }, "Scroll to see the rest"),
  ];
}

function arrowheads() {
  const shape = {
    viewBox: "0 0 10 10",
    refX: 9,
    refY: 5,
    markerWidth: 9,
    markerHeight: 9,
    markerUnits: "userSpaceOnUse",
    orient: "auto",
  };
  const head = (name) =>
    svg("marker", { id: `arrow-${name}`, ...shape }, svg("polygon", { class: name, points: "0,0 10,5 0,10" }));
  return svg("defs", {}, head("blocks"), head("critical"));
}

function zones(picture, layout) {
  const chosen = layout.boxes.get(picture.chosen);
  const zone = (name, left, right) => [
    svg("rect", {
      class: name.toLowerCase(),
      x: left,
      y: layout.planeTop,
      width: right - left,
      height: layout.planeBottom - layout.planeTop,
    }),
    svg("text", { x: left + GUTTER / 2, y: layout.planeTop + ZONE_LABEL - 10 }, name),
  ];
  return [
    picture.before.length > 0 && zone("Needs", 0, chosen.left - GUTTER / 2),
    picture.after.length > 0 && zone("Blocks", chosen.right + GUTTER / 2, layout.width),
  ];
}

function blocksLines(picture, layout) {
  const arrow = (edge, path) => {
    const style = isCriticalEdge(edge) ? "critical" : "blocks";
    return svg("path", {
      class: style,
      d: path,
      "marker-end": `url(#arrow-${style})`,
      "data-edge": edge.map((item) => item.id).join(" "),
    });
  };
  const withGoal = ([earlier, later]) => {
    const [from, to] = [layout.boxes.get(earlier), layout.boxes.get(later)];
    if (picture.tasks.includes(later)) return alongGutter(from, to, -1, layout);
    if (picture.tasks.includes(earlier)) return alongGutter(to, from, 1, layout).reverse();
    return betweenGoals(from, to, layout);
  };
  return [
    picture.edges.map((edge) =>
      arrow(edge, acrossPlane(layout.boxes.get(edge[0]), layout.bends.get(edge), layout.boxes.get(edge[1]))),
    ),
    picture.goalEdges.map((edge) => arrow(edge, throughCorners(withGoal(edge)))),
  ];
}

// Each dotted line, with the things whose attention shows it.
function membershipLines(picture, layout) {
  const dotted = (corners, ends) => ({ line: svg("path", { class: "member", d: throughCorners(corners) }), ends });
  const lines = [];
  for (const task of picture.tasks) {
    const served = picture.goals.filter((goal) => task.goals.includes(goal.id));
    const touched = picture.paths.filter((path) => task.surface.includes(path));
    const areas = picture.areas.filter((area) => area.name === task.area && !picture.goals.length);
    for (const outer of [...served, ...touched, ...areas]) {
      lines.push(dotted(alongGutter(layout.boxes.get(outer), layout.boxes.get(task), -1, layout), [task, outer]));
    }
  }
  for (const goal of picture.goals) {
    const area = picture.areas.find(({ name }) => name === goal.area);
    if (!area) continue;
    const [above, below] = [layout.boxes.get(area), layout.boxes.get(goal)];
    lines.push(
      dotted(
        [
          [above.x, above.bottom],
          [below.x, below.top],
        ],
        [goal, area, picture.chosen],
      ),
    );
  }
  return lines;
}

// `attend` is told of the box that has the pointer or the focus, and of its whole name.
function coneNodes(picture, layout, attend) {
  const node = (thing, { style, href, name, room }, ...above) => {
    const { left, top, width, height } = layout.boxes.get(thing);
    const enter = () => attend(thing, name);
    const leave = () => attend(picture.chosen);
    const attributes = {
      class: `node ${style}`,
      href,
      title: name,
      mouseenter: enter,
      focus: enter,
      mouseleave: leave,
      blur: leave,
    };
    attributes.style = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
    return html(href ? "a" : "div", attributes, above, html("span", { dir: "auto" }, shortened(name, room)));
  };
  const itemNode = (item, style, room) => {
    const state = item.is_goal ? progressOf(item.work).text : stateOf(item);
    const look = {
      style: `${style} ${isClosed(item) ? "closed" : ""}`,
      href: itemAddress(item),
      name: plainText(item.title),
      room,
    };
    return node(item, look, facts(item.id, state));
  };
  const sideOf = (task) => {
    if (task === picture.chosen) return "chosen";
    return picture.before.includes(task) ? "needs" : "blocks";
  };
  const leftToRight = picture.tasks.toSorted((a, b) => layout.boxes.get(a).x - layout.boxes.get(b).x);
  return [
    picture.areas.map((area) => node(area, { style: "area", name: area.name, room: ROOM.area })),
    picture.goals.map((goal) => itemNode(goal, "goal", ROOM.goal)),
    leftToRight.map((task) => itemNode(task, sideOf(task), ROOM.task)),
    picture.paths.map((path) => node(path, { style: "file", href: fileAddress(path), name: path, room: ROOM.file })),
  ];
}
