// Routing by the address's fragment, so that the back button and links to a view both work.

const main = document.querySelector("main");
const search = document.getElementById("search");
const VIEWS = new Map(Object.entries({ knowledge: knowledgeView, work: workView, files: filesView, findings: findingsView, search: searchView }));

function markCurrent(links, isCurrent) {
  for (const link of links) {
    if (isCurrent(link.getAttribute("href"))) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
}

function panes(list, current, middle, side) {
  markCurrent(list.querySelectorAll("a"), (link) => link === current);
  return html("div", { class: "panes" }, list, middle, html("aside", {}, side));
}

function show() {
  const [, name = "", key = ""] = location.hash.split("/");
  const view = VIEWS.has(name) ? name : "knowledge";
  const [focused, scrolled] = [document.activeElement, main.querySelector(".picker")?.scrollTop ?? 0];
  main.replaceChildren(html("div", {}, VIEWS.get(view)(decodeURIComponent(key))));
  main.querySelector(".picker")?.scrollTo(0, scrolled);
  markCurrent(document.querySelectorAll("header nav a"), (link) => link === `#/${view}`);
  if (focused !== search) search.value = view === "search" ? decodeURIComponent(key) : "";
  (focused.isConnected ? focused : main).focus({ preventScroll: true });
}

addEventListener("hashchange", () => {
  show();
  scrollTo(0, 0);
});
search.addEventListener("input", () => {
  const address = search.value.trim() ? href("search", search.value.toWellFormed()) : "#/knowledge";
  history[location.hash.startsWith("#/search") ? "replaceState" : "pushState"](null, "", address);
  show();
});
addEventListener("keydown", (event) => {
  if (event.key === "/" && !(event.target instanceof HTMLInputElement)) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Enter" && event.target === search) {
    event.preventDefault();
    main.querySelector("summary")?.focus();
  }
});
document.getElementById("scheme").addEventListener("click", () => {
  const style = document.documentElement.style;
  const dark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = dark ? "light" : "dark";
});
show();
