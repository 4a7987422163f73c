// A theme in the review: its name and gist, which can be edited, over the cards of the entries that go there.

const PICKS_AT_FIRST = 20;

class Column {
  constructor(review, key) {
    this.review = review;
    this.key = key;
    this.shown = null;
    this.about = box("about");
    this.cards = box("picks scrolls");
    const head = key === STAGED ? this.stagingHead() : this.themeHead();
    this.node = html(
      "section",
      { class: key === STAGED ? "theme staging" : "theme", "data-key": key },
      head,
      this.about,
      this.cards,
    );
    this.acceptDrops();
  }

  get theme() {
    return this.review.draft.themes.get(this.key);
  }

  stagingHead() {
    return [html("h3", {}, "Staged"), note("What is left here stays where it is, and every reader sees it whole.")];
  }

  themeHead() {
    // A field that loses the focus is saved, and so Enter only has to take the focus away and give it back.
    const keydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      event.target.blur();
      event.target.focus();
    };
    const renaming = !this.theme.new && "This theme exists. `ctx theme rename` renames it.";
    this.name = html("input", {
      class: "name",
      "aria-label": "Name",
      dir: "auto",
      readonly: !this.theme.new && "",
      title: renaming,
      keydown,
      change: () => this.rename(),
    });
    const hint = this.theme.new
      ? "When should a reader open this theme? If empty, it is made from the titles."
      : this.theme.old_gist;
    this.gist = html("textarea", {
      "aria-label": "Gist",
      dir: "auto",
      rows: 3,
      placeholder: hint,
      keydown,
      change: () => this.setGist(),
    });
    return [
      this.theme.parent !== STAGED && facts(`in ${placeName(this.review.draft, this.theme.parent)}`),
      this.name,
      this.gist,
    ];
  }

  acceptDrops() {
    const dragover = (event) => {
      if (!event.dataTransfer.types.includes(DRAGGED)) return;
      event.preventDefault();
      this.node.classList.add("target");
    };
    const dragleave = () => this.node.classList.remove("target");
    const drop = (event) => {
      const entry = this.review.draft.plan.entries.find(({ id }) => id === event.dataTransfer.getData(DRAGGED));
      if (!entry) return;
      event.preventDefault();
      dragleave();
      this.review.move(entry, this.key);
    };
    filled(this.node, { dragenter: dragover, dragover, dragleave, drop }, []);
  }

  rename() {
    const name = oneLine(this.name.value);
    const fault = nameFault(this.review.draft, name, this.theme);
    if (fault) this.review.refuse(fault);
    else if (name !== this.theme.name)
      this.review.edit({ sort: "rename", key: this.key, name }, `Renamed to “${name}”.`);
  }

  setGist() {
    const gist = oneLine(this.gist.value);
    if (gist !== this.theme.gist)
      this.review.edit({ sort: "gist", key: this.key, gist }, `Changed the gist of “${this.theme.name}”.`);
  }

  merge() {
    const { draft } = this.review;
    const arrivals = arrivalsAt(draft, this.key);
    const others = [...draft.themes.keys()].filter(
      (key) => key !== this.key && arrivals.every((entry) => canMove(entry, key)),
    );
    const { name } = this.theme;
    const merged = (into) => {
      this.review.edit({ sort: "merge", from: this.key, into }, `Merged “${name}” into “${placeName(draft, into)}”.`);
      this.review.columns.get(into)?.name.focus();
    };
    choosePlace(draft, `Merge “${name}” into`, others, merged);
  }

  // The buttons and cards stay as they are if they can, so that one which is being pressed is not taken away.
  refresh(own) {
    if (this.key !== STAGED) {
      this.name.value = this.theme.name;
      this.gist.value = this.theme.gist;
    }
    this.describe(own);
    const shown = own.filter((entry) => !this.review.onlyDoubtful || isDoubtful(this.review.draft, entry));
    const isSame = this.shown?.length === shown.length && shown.every((entry, place) => entry === this.shown[place]);
    if (!isSame)
      refill(
        this.cards,
        paged(shown, (entry) => this.review.cardOf(entry).refresh(), PICKS_AT_FIRST),
      );
    this.shown = shown;
    return this.node;
  }

  describe(own) {
    if (this.key === STAGED) {
      refill(this.about, soft(countedEntries(own.length)));
      return;
    }
    const { draft } = this.review;
    const { theme } = this;
    const arriving = own.filter((entry) => isMoving(draft, entry)).length;
    const excess = [...theme.gist].length - data.review.longest_gist;
    const isLeaf = !hasThemes(draft, this.key);
    this.summary ??= html("span", {});
    this.mergeButton ??= button("Merge…", () => this.merge());
    this.mergeButton.hidden = theme.new ? !isLeaf : !arriving;
    refill(
      this.summary,
      theme.new ? tag("new", "proposed") : soft(`has ${figure(theme.count)},`),
      soft(` gets ${countedEntries(arriving)} `),
      theme.needs_name && tag("needs a name", "warn"),
      theme.new && isLeaf && !arriving && tag("will not be made"),
      excess > 0 &&
        theme.gist !== theme.old_gist &&
        tag(`the gist is ${counted(excess, "character")} too long`, "warn"),
      theme.suggestion && html("small", {}, `The gist could also mention: ${theme.suggestion}`),
    );
    if (!this.about.hasChildNodes()) this.about.append(this.summary, this.mergeButton);
  }
}

function oneLine(text) {
  return text
    .toWellFormed()
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();
}
