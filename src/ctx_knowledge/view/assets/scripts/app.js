// Showing the view that the address names, and bringing back a view as it was left when the reader goes Back.

// Each view, with the tab that it is under.
const VIEWS = new Map([
  ["knowledge", { draw: knowledgeView, tab: "knowledge" }],
  ["staging", { draw: stagingView, tab: "knowledge" }],
  ["entry", { draw: entryView, tab: "knowledge" }],
  ["work", { draw: workView, tab: "work" }],
  ["board", { draw: boardView, tab: "work" }],
  ["files", { draw: filesView, tab: "files" }],
  ["attention", { draw: attentionView, tab: "attention" }],
  // An earlier name, which may be in bookmarks.
  ["findings", { draw: attentionView, tab: "attention" }],
  ["review", { draw: reviewView, tab: "review" }],
  ["search", { draw: searchView }],
]);
const HOME = data.review ? "review" : "knowledge";
const VISITS_KEPT = 50;

const main = document.querySelector("main");
const searchField = document.getElementById("search");
// What was drawn for each step of the browser's history, by the name that the step's state has.
const visits = new Map();
let visit = null;

function show() {
  if (visit) leave(visit);
  const { view, key } = currentAddress();
  const name = view || HOME;
  const earlier = visits.get(history.state?.visit);
  visit = earlier?.hash === location.hash ? earlier : newVisit(name, key);
  main.replaceChildren(visit.node);

  for (const tab of document.querySelectorAll("header nav a")) {
    tab.ariaCurrent = tab.hash === address(VIEWS.get(name)?.tab) ? "page" : null;
  }
  document.title = `${shortened(main.querySelector("h1").textContent, 80)} · ${data.name}`;
  const words = name === "search" ? key : "";
  if (searchField.value.trim() !== words.trim()) searchField.value = words;
  arrive(visit);
}

function newVisit(name, key) {
  const id = history.state?.visit ?? `${Date.now()} ${Math.random()}`;
  if (!history.state) history.replaceState({ visit: id }, "");
  const draw = VIEWS.get(name)?.draw ?? (() => noSuch("view", name));
  visits.set(id, { hash: location.hash, node: draw(key), scrolled: [], top: 0, focused: null });
  if (visits.size > VISITS_KEPT) visits.delete(visits.keys().next().value);
  return visits.get(id);
}

// An element forgets how far it was scrolled when it leaves the document.
function leave(left) {
  left.top = scrollY;
  left.scrolled = [...left.node.querySelectorAll(".scrolls")].map((node) => [node, node.scrollLeft, node.scrollTop]);
  left.focused = left.node.contains(document.activeElement) ? document.activeElement : null;
}

function arrive({ node, top, scrolled, focused }) {
  for (const [inner, left, innerTop] of scrolled) inner.scrollTo(left, innerTop);
  scrollTo(0, top);
  if (document.activeElement !== searchField) (focused ?? node.querySelector("h1")).focus({ preventScroll: true });
}

// A search is one step of the history, however many keys it took.
function onSearchTyped() {
  const wanted = address("search", searchField.value.trim());
  if (currentAddress().view === "search") history.replaceState(history.state, "", wanted);
  else history.pushState(null, "", wanted);
  show();
}

// A first search takes twice as long as any other, while the browser compiles it. So one is drawn before it is needed.
function rehearseSearch() {
  const words = entries.at(-1)?.title.split(" ") ?? [];
  searchView(words.slice(0, QUESTION_WORDS).join(" "));
}

function onKey(event) {
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const next = focusAfter(event);
  if (!next) return;
  event.preventDefault();
  next.focus();
}

// `/` goes to the search, Enter or Down from there to the first result, and Up and Down from row to row.
function focusAfter(event) {
  if (event.key === "/" && !isTyping(event)) return searchField;
  if (event.target === searchField) return ["Enter", "ArrowDown"].includes(event.key) && main.querySelector("a.row");
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const steps = "a.row, button.more, .pick summary, .filter";
  if (!step || event.shiftKey || !event.target.matches(steps)) return null;
  const rows = [...event.target.closest("dialog, main").querySelectorAll(steps)].filter((node) => node.offsetParent);
  return rows[rows.indexOf(event.target) + step];
}

function setScheme(scheme) {
  document.documentElement.style.colorScheme = scheme ?? "";
}

function switchScheme() {
  const chosen = document.documentElement.style.colorScheme;
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  const scheme = isDark ? "light" : "dark";
  setScheme(scheme);
  remember("scheme", scheme);
}

function partialNotice() {
  const summary = `This page is partial: ${counted(data.warnings.length, "thing")} could not be read`;
  const lines = () => data.warnings.map((warning) => html("p", {}, withCode(warning)));
  return folding(summary, lines, { class: "notice calm partial" });
}

function start() {
  setScheme(recall("scheme"));
  const attentionTab = document.querySelector("nav a[href='#/attention']");
  if (pressing.length) attentionTab.append(" ", html("b", {}, figure(pressing.length)));
  if (data.warnings.length) main.before(partialNotice());
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  addEventListener("keydown", onKey);
  searchField.addEventListener("input", onSearchTyped);
  document.getElementById("scheme").addEventListener("click", switchScheme);
  show();
  requestAnimationFrame(() => setTimeout(rehearseSearch));
}

start();
