// Undoing, discarding and saving what was painted.

import { DEMOS } from "../map/demos.js";
import { change, settings } from "../settings.js";
import { workspace } from "../workspace.js";
import { WriteDialog } from "./dialog.js";
import { button, byId, setText } from "./dom.js";
import { notify } from "./notice.js";

const dialog = new WriteDialog("#save-dialog");

export function startSaving() {
  button("undo").onclick = undo;
  button("discard").onclick = () => leaveDraft(settings.map);
  button("save").onclick = save;
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target instanceof HTMLInputElement && event.target.type !== "radio";
    if (isTyping || event.shiftKey || !(event.ctrlKey || event.metaKey) || event.key !== "z") return;
    event.preventDefault();
    undo();
  });
}

export function showDraft() {
  const hasDraft = Boolean(settings.draft && workspace.draft);
  button("undo").disabled = !workspace.draft?.canUndo;
  button("discard").disabled = button("save").disabled = !hasDraft;
  const note = hasDraft
    ? `This is a draft: ${settings.map} is unchanged. It expires within 15 minutes of your leaving.`
    : "You paint on a short-lived copy. The map itself changes only if you save over it.";
  setText(byId("draft-note"), note);
}

function undo() {
  if (workspace.board) workspace.draft?.undo(workspace.board);
}

function save() {
  const { draft } = workspace;
  const { map, base } = settings;
  const suggestion = `${DEMOS.get(map)?.title.toLowerCase() ?? map.slice(0, 120)}-edited`;
  dialog.open(suggestion, async ({ name, replace }) => {
    await draft?.saveAs(name, { replace, version: name === map ? base : undefined });
    leaveDraft(name);
    notify(`Saved as ${name}`, "");
  });
}

/** @param {string} map The one to show instead. */
function leaveDraft(map) {
  void workspace.draft?.discard();
  change({ map, draft: "", base: 0 });
}
