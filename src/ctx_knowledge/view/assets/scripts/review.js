// Reviewing a digest: the themes as columns, the root as it would be, and the plan to save.
//
// The page writes nothing in the project. It offers a file, and `ctx disclosure apply` checks that like any plan.

const COLUMNS_AT_FIRST = 30;
const KEYS =
  "Drag an entry by its title. With one in focus: " +
  "Enter opens it, M moves it, S leaves it staged, Shift and ← or → move it a column.";

const NOT_KEPT = "This browser does not let the page keep your edits, so save before you reload.";

let onlyReview = null;

// There is one review however often its tab is opened, so that Back never shows an earlier state of it.
function reviewView() {
  if (!data.review)
    return box("narrow", heading("No plan to review"), note("Open one with ", code("ctx view --plan plan.yaml"), "."));
  onlyReview ??= new Review(data.review);
  return onlyReview.node;
}

class Review {
  constructor(review) {
    this.edits = new Edits(review);
    this.onlyDoubtful = false;
    this.status = html("p", { class: "status", role: "status" });
    this.choices = box("choices");
    this.summary = note();
    this.board = box("themes");
    this.outcome = html("aside", {});
    this.commands = box("saved");
    this.undoButton = button("Undo", () => this.undo());
    this.redoButton = button("Redo", () => this.redo());
    this.node = box(
      "review",
      heading("Review the digest"),
      this.summary,
      note(KEYS),
      this.toolbar(),
      this.commands,
      box("with-aside", this.board, this.outcome),
    );
    addEventListener("keydown", (event) => this.onKey(event));
    this.show(0);
  }

  get draft() {
    return this.edits.drafts[this.number];
  }

  toolbar() {
    const change = (event) => {
      this.onlyDoubtful = event.target.checked;
      this.refresh();
    };
    return box(
      "toolbar sticky",
      this.edits.plans.length > 1 && this.choices,
      button("Add a theme", () => this.addTheme()),
      this.undoButton,
      this.redoButton,
      html("label", {}, html("input", { type: "checkbox", change }), " Only the unsure"),
      button("Save the plan", () => this.save(), { class: "primary" }),
      this.status,
    );
  }

  // Turn to the plan for one root.
  show(number) {
    this.number = number;
    this.columns = new Map();
    this.cards = new Map();
    this.shownPlaces = "";
    const choice = (plan, own) => {
      const click = () => {
        this.show(own);
        this.choices.children[own].focus();
      };
      return button(nameOf(plan.path), click, { "aria-current": own === number && "true" });
    };
    refill(this.choices, this.edits.plans.map(choice));
    this.refresh();
  }

  // Staging, the themes that were added here, those that the draft fills, and then the others.
  places() {
    const drafted = new Set(this.draft.plan.entries.map((entry) => entry.theme));
    const rank = (theme) => (theme.added ? 0 : 1 + Number(!theme.new && !drafted.has(theme.key)));
    const themes = [...this.draft.themes.values()].sort((a, b) => rank(a) - rank(b));
    return [STAGED, ...themes.map((theme) => theme.key)];
  }

  cardOf(entry) {
    if (!this.cards.has(entry)) this.cards.set(entry, new Card(this, entry));
    return this.cards.get(entry);
  }

  refresh() {
    this.byPlace = entriesByPlace(this.draft);
    const places = this.places();
    for (const key of this.columns.keys()) {
      if (places.includes(key)) this.drawColumn(key);
      else this.columns.delete(key);
    }
    if (this.shownPlaces !== JSON.stringify(places))
      refill(
        this.board,
        paged(places, (key) => this.drawColumn(key), COLUMNS_AT_FIRST),
      );
    this.shownPlaces = JSON.stringify(places);
    this.undoButton.disabled = !this.edits.done.length;
    this.redoButton.disabled = !this.edits.undone.length;
    refill(this.summary, summaryOf(this.draft));
    refill(this.outcome, !this.edits.areKept && box("notice", NOT_KEPT), previewOf(this.draft));
  }

  drawColumn(key) {
    if (!this.columns.has(key)) this.columns.set(key, new Column(this, key));
    return this.columns.get(key).refresh(this.byPlace.get(key) ?? []);
  }

  edit(edit, said) {
    this.edits.make({ ...edit, plan: this.number });
    this.afterEdit(edit, said);
  }

  afterEdit(edit, said) {
    // The file that was saved lacks this edit.
    refill(this.commands);
    this.refresh();
    // Cards name other themes in their advice.
    if (["rename", "merge"].includes(edit.sort)) this.cards.forEach((card) => card.refresh());
    this.say(said);
  }

  say(text, style = "") {
    filled(refill(this.status, text), { class: `status ${style}` }, []);
  }

  refuse(why) {
    this.refresh();
    this.say(why, "refused");
  }

  // Entries that must not be parted go together.
  move(entry, to) {
    if (to === placeIn(this.draft, entry)) return;
    if (!canMove(entry, to)) {
      this.refuse(
        `This entry is in “${placeName(this.draft, entry.home)}”, and a plan moves entries only further down.`,
      );
      return;
    }
    const together = entry.run.length > 1 ? ` with ${countedEntries(entry.run.length - 1)} that may be part of it` : "";
    this.edit(
      { sort: "move", ids: entry.run, to },
      `Moved “${entry.title}”${together} to ${placeName(this.draft, to)}.`,
    );
    this.cardOf(entry).handle.focus();
  }

  addTheme() {
    const key = `added ${this.edits.done.length}`;
    let name = "New theme";
    for (let count = 2; nameFault(this.draft, name, { key, parent: STAGED }); count++) name = `New theme ${count}`;
    this.edit({ sort: "add", key, name }, "Added a theme. Name it, and move entries there.");
    this.columns.get(key)?.name.focus();
    this.columns.get(key)?.name.select();
  }

  undo() {
    this.afterStep(this.edits.undo(), "Undone.");
  }

  redo() {
    this.afterStep(this.edits.redo(), "Done again.");
  }

  afterStep(edit, said) {
    if (!edit) return;
    if (edit.plan !== this.number) this.show(edit.plan);
    this.afterEdit(edit, said);
  }

  // In a field, the same keys undo the typing.
  onKey(event) {
    const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
    if (!isUndo || !this.node.isConnected || isTyping(event) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (event.shiftKey) this.redo();
    else this.undo();
  }

  save() {
    const { text, name } = savedPlan(this.edits.drafts);
    const href = URL.createObjectURL(new Blob([text], { type: "application/json" }));
    html("a", { href, download: name }).click();
    this.say(`Saved as ${name}. Nothing has moved yet.`);
    refill(this.commands, commandsFor(this.edits.plans, name));
    this.commands.scrollIntoView({ block: "nearest" });
  }
}

function isTyping(event) {
  return event.target.matches("textarea, input:not([type=checkbox])");
}
