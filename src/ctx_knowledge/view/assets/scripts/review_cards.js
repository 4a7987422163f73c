// An entry in the review: a card that opens, and that moves by dragging, by a button or by the keyboard.
//
// `review` here and in the columns is the `Review` of review.js.

const DRAGGED = "application/x-ctx-entry";

function placeName(draft, key) {
  if (key === STAGED) return "Staged";
  const theme = draft.themes.get(key);
  return theme.parent === STAGED ? theme.name : `${placeName(draft, theme.parent)} / ${theme.name}`;
}

// A draft names other themes by their slugs, which for a nested one may be without its parent's.
function alternativesOf(draft, entry) {
  const beside = (slug) => [folderOf(entry.theme), slug].filter(Boolean).join("/");
  const keys = entry.alternatives.map((slug) => (draft.themes.has(beside(slug)) ? beside(slug) : slug));
  return keys.filter((key) => draft.themes.has(key) && key !== placeIn(draft, entry));
}

class Card {
  constructor(review, entry) {
    this.review = review;
    this.entry = entry;
    this.advice = box("advice");
    const summary = [html("span", { class: "title", dir: "auto" }, entryTitle(entry))];
    const body = () => [entryBody({ ...entry, path: review.draft.plan.path }), facts(entry.id, dayOf(entry))];
    this.node = html(
      "div",
      { class: "pick", "data-id": entry.id, keydown: (event) => this.onKey(event) },
      folding(summary, body),
      this.advice,
    );
    if (isHeld(entry)) return;
    // Only the title is a handle, so that the text of an open card can be selected.
    const dragstart = (event) => event.dataTransfer.setData(DRAGGED, entry.id);
    filled(this.handle, { draggable: "true", dragstart }, []);
  }

  get handle() {
    return this.node.querySelector("summary");
  }

  refresh() {
    const { entry, review } = this;
    const doubtful = isDoubtful(review.draft, entry);
    const suggested = (key) =>
      button(`→ ${review.draft.themes.get(key).name}`, () => review.move(entry, key), { title: "Move it there" });
    const overlap = (id) => html("a", { class: "tag", href: address("entry", id) }, `overlaps ${id}`);
    this.node.classList.toggle("doubtful", doubtful);
    refill(
      this.advice,
      doubtful && [tag("unsure", "warn"), alternativesOf(review.draft, entry).map(suggested)],
      entry.overlaps.map(overlap),
      isHeld(entry) ? tag("held", "warn") : button("Move…", () => this.choose(), { class: "move" }),
      entry.doubts.map((doubt) => html("small", {}, withCode(sentence(doubt)))),
    );
    return this.node;
  }

  choose() {
    const { entry, review } = this;
    const likely = alternativesOf(review.draft, entry);
    const places = new Set([...likely, ...review.places()]);
    const allowed = [...places].filter((key) => key !== placeIn(review.draft, entry) && canMove(entry, key));
    choosePlace(review.draft, ["Move “", entryTitle(entry), "” to"], allowed, (key) => review.move(entry, key));
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || isHeld(this.entry)) return;
    const step = event.shiftKey && { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) this.moveBy(step);
    else if (event.key.toLowerCase() === "m") this.choose();
    else if (event.key.toLowerCase() === "s") this.review.move(this.entry, this.entry.home);
    else return;
    event.preventDefault();
  }

  moveBy(step) {
    const places = this.review.places().filter((key) => canMove(this.entry, key));
    const next = places[places.indexOf(placeIn(this.review.draft, this.entry)) + step];
    if (next !== undefined) this.review.move(this.entry, next);
  }
}

// Asks for one of some places. Typing narrows them, and Enter takes the first.
function choosePlace(draft, question, keys, chosen) {
  const list = box("card scrolls");
  const labelOf = (key) => (key === STAGED ? "Leave it staged" : placeName(draft, key));
  const draw = (key) => {
    const option = row(address("review"), labelOf(key), facts(draft.themes.get(key)?.gist));
    const click = (event) => {
      event.preventDefault();
      dialog.close();
      chosen(key);
    };
    return filled(option, { click }, []);
  };
  const drawAll = (typed) => {
    const fits = filterFor(typed);
    const fitting = keys.filter((key) => fits(folded(labelOf(key))));
    return fitting.length ? paged(fitting, draw) : box("row", "No matches.");
  };
  const dialog = html(
    "dialog",
    { close: () => dialog.remove() },
    html("h2", {}, question),
    filterField("Find a theme", list, drawAll),
    list,
  );
  dialog.append(button("Cancel", () => dialog.close()));
  document.body.append(dialog);
  dialog.showModal();
}
