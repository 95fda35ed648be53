// Starts the page, and says what must follow when a setting or the map changes.

/** @import { Outcome } from "./types.js" */
/** @import { Key } from "./settings.js" */
import { firstChoice } from "./map/library.js";
import { change, onChange, readAddress, settings, turnTo } from "./settings.js";
import { ZOOM_STEP, fit, zoom } from "./ui/actions.js";
import { putBrushDown, showBrushes } from "./ui/brushes.js";
import { fitControlsTo, showSettings, startControls } from "./ui/controls.js";
import { byId } from "./ui/dom.js";
import { startKeyboard } from "./ui/keyboard.js";
import { clearNotice, report } from "./ui/notice.js";
import { refreshMaps, showAbout, showPicker } from "./ui/picker.js";
import { finishPlayback, setPlaybackLength } from "./ui/playback.js";
import { startPointer } from "./ui/pointer.js";
import { startKey, startTheme } from "./ui/preferences.js";
import { colourRamp, showResults } from "./ui/results.js";
import { showDraft, startSaving } from "./ui/saving.js";
import { stage } from "./ui/stage.js";
import { startUploads } from "./ui/upload.js";
import { Runner } from "./views/runner.js";
import { fitSettingsTo, openMap, watchForever, workspace } from "./workspace.js";

/**
 * The settings that no query depends on.
 * @type {Key[]}
 */
const DISPLAY_ONLY = ["camera", "floor", "draft", "base"];

const runner = new Runner(show, showBusy);

/** @param {Outcome[]} outcomes */
function show(outcomes) {
  stage.show(outcomes);
  showResults(outcomes);
  setPlaybackLength(Math.max(0, ...outcomes.map(({ traced = 0 }) => traced)));
}

function showBusy() {
  byId("stage").ariaBusy = String(runner.isRunning || workspace.isOpening);
}

function recolour() {
  const { board } = workspace;
  stage.recolour();
  colourRamp();
  if (!board) return putBrushDown();
  board.priceFor(settings.profile, settings.even);
  showBrushes(board, stage.ground(board));
  fitControlsTo(board);
}

/** @param {Key[]} changed */
function follow(changed) {
  const has = (/** @type {Key[]} */ ...keys) => keys.some((key) => changed.includes(key));
  stage.redraw();
  if (changed.every((key) => key === "camera")) return;

  const isOtherDraft = has("draft") && (settings.draft || settings.map) !== workspace.summary?.name;
  if (has("map") || isOtherDraft) {
    if (has("map")) clearNotice();
    showPicker();
    void (settings.map ? openMap() : connect());
  }
  // The address may have been edited to say anything.
  if (workspace.board && has("start", "goal", "floor", "profile")) fitSettingsTo(workspace.board);
  showSettings();
  if (has("profile", "even", "floor")) recolour();
  if (has("view", "compare")) {
    stage.arrange();
    show([]);
    runner.restart();
  }
  const isCroppedByFloor = settings.view === "flow" && has("floor");
  if (isCroppedByFloor || changed.some((key) => !DISPLAY_ONLY.includes(key))) {
    finishPlayback();
    runner.update();
  }
}

workspace.onBoard = () => {
  recolour();
  stage.arrange();
  if (!workspace.summary) show([]);
  showAbout();
  showDraft();
  runner.restart();
};
workspace.onSummary = () => {
  showAbout();
  showDraft();
  runner.update();
};
workspace.onCell = (index) => stage.updateCell(index);

/** Lists the maps, and opens one if none is open. */
async function connect() {
  try {
    const maps = await refreshMaps();
    if (!settings.map) change({ map: firstChoice(maps) });
  } catch (error) {
    if (!settings.map) report(error, "The maps cannot be listed");
    showBusy();
  }
}

startControls();
startPointer();
startKeyboard();
startSaving();
startTheme(recolour);
startUploads((name) => (name === settings.map && !settings.draft ? openMap() : turnTo(name)));
startKey(() => {
  clearNotice();
  if (workspace.summary) runner.update();
  else if (settings.map) void openMap();
  void connect();
});
byId("zoom-in").onclick = () => zoom(ZOOM_STEP);
byId("zoom-out").onclick = () => zoom(1 / ZOOM_STEP);
byId("zoom-fit").onclick = fit;

onChange(follow);
// Unlike `hashchange`, this also comes when Back is pressed before the new address has been written.
addEventListener("popstate", readAddress);
readAddress();
showSettings();
showPicker();
showDraft();
void connect();
void watchForever();
