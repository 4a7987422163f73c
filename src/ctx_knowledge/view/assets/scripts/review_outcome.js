// What a plan under review would do: its totals, the root as it would be, and the command that applies it.

const PREVIEWED_AT_FIRST = 12;

function summaryOf(draft) {
  const moving = draft.plan.entries.filter((entry) => isMoving(draft, entry));
  const themes = new Set(moving.map((entry) => placeIn(draft, entry)));
  const doubtful = moving.filter((entry) => isDoubtful(draft, entry));
  return [
    joined([
      html("span", { class: "path" }, draft.plan.path),
      `${countedEntries(moving.length)} into ${counted(themes.size, "theme")}`,
      doubtful.length > 0 && `${figure(doubtful.length)} unsure`,
      `${kilobytes(draft.plan.size)} → about ${kilobytes(sizeAfter(draft))}`,
    ]),
  ];
}

function commandsFor(plans, name) {
  const commands = plans.map((plan) => `ctx disclosure apply ${plan.arguments} --plan ~/Downloads/${name}`);
  return box(
    "card padded",
    "To apply it, run this where you ran ctx. Change the folder if your browser saves elsewhere.",
    html("pre", { class: "command" }, code(commands.join("\n"))),
    soft(withCode("If `ctx digest` is waiting for you, give it the file's path instead.")),
  );
}

function previewOf(draft) {
  const staged = draft.plan.entries.filter((entry) => placeIn(draft, entry) === STAGED);
  const themes = resultingThemes(draft).filter((theme) => theme.parent === STAGED);
  const stagedLine = (entry) => html("li", { class: "staged" }, entryTitle(entry));
  const themeLine = (theme) => {
    const gist = theme.gist || theme.old_gist;
    return html(
      "li",
      { class: "listed" },
      html("strong", { dir: "auto" }, theme.name),
      " — ",
      gist ? html("bdi", {}, gist) : soft("a gist made from its titles"),
    );
  };
  return section(
    `${nameOf(draft.plan.path)} as it would be`,
    draft.plan.warnings.map((warning) => box("notice", withCode(sentence(warning)))),
    box(
      "card padded preview",
      html("h3", {}, draft.plan.title),
      staged.length ? html("ul", {}, paged(staged, stagedLine, PREVIEWED_AT_FIRST)) : note("No entry stays staged."),
      themes.length > 0 && [html("h4", {}, "Themes"), html("ul", {}, paged(themes, themeLine))],
    ),
  );
}
