// Where the boxes and lines of a cone go. Time runs from left to right, with the goals above and the files below.
//
// dagre arranges the tasks in columns. The gutters between the columns hold no box, so every line that does not come
// from dagre runs along a gutter, and none passes behind a box.

const TASK = { width: 168, height: 78 };
const GOAL = { width: 230, height: 58 };
const AREA = { width: 150, height: 26 };
const FILE = { width: 190, height: 30 };
const GUTTER = 46;
const GAP = 16;
// Between the plane of the work and the row above or below it.
const BAND = 34;
// At the top of the plane, for the names of its zones.
const ZONE_LABEL = 30;
// A line to a goal or a file leaves a task this far from its corner, clear of the arrows at its middle.
const CORNER = 14;

function boxAt(x, y, { width, height }) {
  return {
    x,
    y,
    width,
    height,
    left: x - width / 2,
    right: x + width / 2,
    top: y - height / 2,
    bottom: y + height / 2,
  };
}

// `picture` has the `chosen` item, and the `tasks`, `edges`, `goals`, `areas` and `paths` around it.
function layOut(picture) {
  const areaTop = GAP;
  const goalTop = areaTop + (picture.areas.length ? AREA.height + GAP : 0);
  const planeTop =
    picture.goals.length || picture.areas.length ? goalTop + (picture.goals.length ? GOAL.height + BAND : GAP) : 0;
  const plane = arranged(picture);
  const rowWidths = [
    picture.goals.length * (GOAL.width + GAP),
    picture.paths.length * (FILE.width + GAP),
    picture.areas.length * (AREA.width + GAP),
  ];
  const width = Math.max(plane.width, ...rowWidths.map((rowWidth) => rowWidth + GAP));
  const shift = { x: (width - plane.width) / 2, y: planeTop + ZONE_LABEL };
  const moved = ({ x, y }) => ({ x: x + shift.x, y: y + shift.y });

  const boxes = new Map();
  for (const [task, centre] of plane.centres) {
    const { x, y } = moved(centre);
    boxes.set(task, boxAt(x, y, TASK));
  }
  const planeBottom = shift.y + plane.height + GAP;
  const middle = boxes.get(picture.chosen).x;
  placeRow(boxes, picture.areas, AREA, { top: areaTop, middle, width });
  placeRow(boxes, picture.goals, GOAL, { top: goalTop, middle, width });
  placeRow(boxes, picture.paths, FILE, { top: planeBottom + BAND, middle, width });
  const height = planeBottom + (picture.paths.length ? BAND + FILE.height + GAP : 0);
  const bends = new Map([...plane.bends].map(([edge, points]) => [edge, points.map(moved)]));
  return { boxes, bends, width, height, planeTop, planeBottom };
}

// The centre of each task, and for each edge the points at which it crosses the columns between its ends.
function arranged({ tasks: members, edges, order }) {
  const names = new Map(members.map((task, number) => [task, `task ${number}`]));
  const graph = new dagre.graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: GUTTER, nodesep: GAP, edgesep: GAP, marginx: GUTTER / 2, marginy: 0 });
  for (const name of names.values()) graph.setNode(name, { ...TASK });
  for (const [earlier, later] of [...edges, ...order]) graph.setEdge(names.get(earlier), names.get(later), {});
  dagre.layout(graph);

  const centres = new Map(members.map((task) => [task, graph.node(names.get(task))]));
  const columns = new Set([...centres.values()].map(({ x }) => Math.round(x)));
  const bends = new Map();
  for (const edge of edges) {
    const { points } = graph.edge(names.get(edge[0]), names.get(edge[1]));
    bends.set(
      edge,
      points.slice(1, -1).filter(({ x }) => columns.has(Math.round(x))),
    );
  }
  return { centres, bends, width: graph.graph().width, height: graph.graph().height };
}

// Side by side, as near to being centred on `middle` as the picture's width allows.
function placeRow(boxes, things, size, { top, middle, width }) {
  const step = size.width + GAP;
  const length = things.length * step;
  const start = Math.max(GAP / 2, Math.min(middle - length / 2, width - length - GAP / 2));
  things.forEach((thing, place) => boxes.set(thing, boxAt(start + (place + 0.5) * step, top + size.height / 2, size)));
}

// From one task to another: level through each column, and curving in the gutters. In a cycle it runs backwards.
function acrossPlane(from, bends, to) {
  const reach = (Math.sign(to.x - from.x) * TASK.width) / 2;
  let [x, y] = [from.x + reach, from.y];
  let path = `M${x},${y}`;
  for (const point of [...bends, to]) {
    const entry = point.x - reach;
    const half = (x + entry) / 2;
    path += ` C${half},${y} ${half},${point.y} ${entry},${point.y}`;
    if (point === to) break;
    [x, y] = [point.x + reach, point.y];
    path += ` H${x}`;
  }
  return path;
}

// The corners of a line from a goal or a file, along the band and a gutter, to one side of a task.
function alongGutter(outer, task, side, layout) {
  const isAbove = outer.y < task.y;
  const band = isAbove ? layout.planeTop - BAND / 2 : layout.planeBottom + BAND / 2;
  const gutter = task.x + side * (TASK.width / 2 + GUTTER / 3);
  const level = isAbove ? task.top + CORNER : task.bottom - CORNER;
  return [
    [outer.x, isAbove ? outer.bottom : outer.top],
    [outer.x, band],
    [gutter, band],
    [gutter, level],
    [task.x + (side * TASK.width) / 2, level],
  ];
}

// From one goal to another, by way of the band under them.
function betweenGoals(from, to, layout) {
  const band = layout.planeTop - (2 * BAND) / 3;
  const [start, end] = [from.right - 2 * CORNER, to.left + 2 * CORNER];
  return [
    [start, from.bottom],
    [start, band],
    [end, band],
    [end, to.bottom],
  ];
}

const throughCorners = (corners) => `M${corners.join(" L")}`;
