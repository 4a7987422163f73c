"use strict";
// Making elements. Users' text reaches the page only as text nodes and attribute values: nothing is parsed as HTML.

const PAGE_SIZE = 50;
// How much of a shortened text is its beginning.
const SHARE_OF_THE_HEAD = 0.55;

// An attribute whose value is a function is a listener. Attributes and children that are false or null are left out.
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== null && value !== undefined) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child);
  }
  return node;
}

function html(name, attributes, ...children) {
  return filled(document.createElement(name), attributes, children);
}

function svg(name, attributes, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", name), attributes, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

const box = (style, ...children) => html("div", { class: style }, children);
const note = (...children) => html("p", { class: "note" }, children);
const soft = (...children) => html("span", { class: "soft" }, children);
const code = (text) => html("code", {}, text);
const tag = (text, style = "") => html("span", { class: `tag ${style}` }, text);
const tags = (...children) => box("tags", children);
const link = (href, ...children) => html("a", { href }, children);
const button = (label, click, attributes = {}) => html("button", { type: "button", click, ...attributes }, label);
// The keyboard's focus goes to a view's heading when the view opens.
const heading = (...children) => html("h1", { tabindex: -1, dir: "auto" }, children);
const figure = (number) => number.toLocaleString("en");
const compare = (a, b) => (a > b) - (a < b);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

function counted(count, one, many = `${one}s`) {
  return `${figure(count)} ${count === 1 ? one : many}`;
}

const countedEntries = (count) => counted(count, "entry", "entries");

function kilobytes(size) {
  const digits = size < 10000 ? 1 : 0;
  return `${(size / 1000).toLocaleString("en", { maximumFractionDigits: digits })}\u00a0KB`;
}

// The commands' notes are written to follow a word such as "warning:".
const sentence = (text) => `${text.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1))}.`;

// The parts that are there, with a separator between each two.
function joined(parts, separator = " · ") {
  return parts
    .filter(Boolean)
    .flatMap((part) => [separator, part])
    .slice(1);
}

// Names that begin alike differ at their ends, so it is the middle that goes. A sentence is cut between its words.
function shortened(text, most) {
  const characters = [...text];
  if (characters.length <= most) return text;
  const headLength = Math.floor(most * SHARE_OF_THE_HEAD);
  const head = characters.slice(0, headLength).join("");
  const tail = characters.slice(headLength + 1 - most).join("");
  return `${head.replace(/ \S{0,12}$/, " ")}…${tail.replace(/^\S{0,12} /, " ")}`;
}

// A long list, drawn a part at a time, that says how much more there is.
function paged(values, draw, size = PAGE_SIZE, start = 0) {
  const drawn = values.slice(start, start + size).map((value) => draw(value));
  const left = values.length - start - size;
  if (left <= 0) return drawn;
  const showMore = (event) => {
    const rest = paged(values, draw, Math.max(size, PAGE_SIZE), start + size);
    event.target.replaceWith(...rest);
    (rest[0].querySelector("summary, a") ?? rest[0]).focus({ preventScroll: true });
  };
  return [...drawn, button(`Show more (${figure(left)} left)`, showMore, { class: "more" })];
}

function section(title, ...children) {
  return html("section", {}, html("h2", {}, title), children);
}

// A titled list, or nothing if there is nothing to list.
function listing(title, values, draw, size) {
  if (!values.length) return null;
  return section(title, box("card", paged(values, draw, size)));
}

// A `details` whose contents are made when it is first opened.
function folding(summary, contents, attributes = {}) {
  const details = html("details", attributes, html("summary", {}, summary));
  details.addEventListener("toggle", () => filled(details, {}, [contents()]), { once: true });
  return details;
}

function withAside(main, aside) {
  return box("with-aside", box("", main), html("aside", {}, aside));
}

function append(map, key, value) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(value);
}

// A function of one argument that works each answer out once.
function cached(work) {
  const answers = new Map();
  return (key) => {
    if (!answers.has(key)) answers.set(key, work(key));
    return answers.get(key);
  };
}

// A browser may forbid storage to a local file, or have no room left. The page then works without it.
function recall(key) {
  try {
    return JSON.parse(localStorage.getItem(`ctx ${key}`));
  } catch {
    return null;
  }
}

// Returns whether the value was stored.
function remember(key, value) {
  try {
    localStorage.setItem(`ctx ${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
