// The open map: loads it, follows it as others edit it, and holds its draft.

/** @import { Summary } from "./types.js" */
import { Problem, hasCode } from "./api.js";
import { Board } from "./map/board.js";
import { DEMOS } from "./map/demos.js";
import { Draft } from "./map/draft.js";
import { suggestEnds } from "./map/ends.js";
import { fetchBoard, fetchSummary } from "./map/library.js";
import { change, settings } from "./settings.js";
import { clearNotice, notify, report } from "./ui/notice.js";

const WATCH_EVERY_MS = 1500;
const WATCH_BUILD_MS = 400;

export const workspace = {
  /** @type {Board | null} */
  board: null,
  /**
   * Of the map that queries go to; `null` while the server does not have it.
   * @type {Summary | null}
   */
  summary: null,
  /** @type {Draft | null} */
  draft: null,
  isOpening: false,
  /** The board was replaced. */
  onBoard: () => {},
  /** The map on the server has changed, or its index has. */
  onSummary: () => {},
  /** @type {(index: number) => void} */
  onCell: () => {},
};

/** Counts the maps opened, so that a late answer about an earlier one is dropped. */
let opening = 0;
/** Whether the board may differ from the server's map of the same version. */
let isStale = false;
let wasOffline = false;

/** Opens the map or the draft that the settings name. */
export async function openMap() {
  const turn = ++opening;
  const name = settings.draft || settings.map;
  Object.assign(workspace, { draft: null, isOpening: true });
  install(null, null);
  try {
    const summary = await fetchSummary(name);
    const board = await fetchBoard(summary);
    if (turn !== opening) return;
    workspace.draft = newDraft(name);
    workspace.isOpening = false;
    install(board, summary);
  } catch (error) {
    if (turn === opening) recover(error);
  }
}

/** @param {unknown} error Why the map could not be opened. */
function recover(error) {
  const demo = DEMOS.get(settings.map);
  workspace.isOpening = false;
  if (settings.draft && hasCode(error, "map_not_found")) {
    change({ draft: "", base: 0 });
    notify("The draft has expired", `This is ${settings.map} as it is stored.`);
  } else if (demo && error instanceof Problem && error.needsKey) {
    install(new Board(demo.document()), null);
    report(error, "The demo map cannot be uploaded without the write key");
  } else {
    install(null, null);
    report(error, `${settings.map} cannot be opened`);
  }
}

/**
 * @param {Board | null} board
 * @param {Summary | null} summary
 */
function install(board, summary) {
  Object.assign(workspace, { board: null, summary: null });
  if (board) fitSettingsTo(board);
  Object.assign(workspace, { board, summary });
  isStale = false;
  workspace.draft?.forgetStrokes();
  workspace.onBoard();
}

/**
 * Brings the settings within what the map has, and fills in the ends if they are missing.
 * @param {Board} board
 */
export function fitSettingsTo(board) {
  const profile = board.profiles.has(settings.profile) ? settings.profile : "";
  let { start, goal } = settings;
  if (!start || !goal) {
    board.priceFor(profile, settings.even);
    const suggested = DEMOS.get(settings.map) ?? suggestEnds(board);
    start ??= suggested.start;
    goal ??= suggested.goal;
  }
  const floor = Math.min(settings.floor, board.floors - 1);
  change({ profile, floor, start: board.clamp(start), goal: board.clamp(goal) });
}

/** @param {string} source */
function newDraft(source) {
  const draft = new Draft(source, {
    onCell: (index) => workspace.onCell(index),
    onForked(forked, fork) {
      if (workspace.draft !== draft) return;
      isStale ||= forked.version !== workspace.summary?.version;
      workspace.summary = fork;
      change({ draft: fork.name, base: settings.draft ? settings.base : forked.version });
    },
    onWritten(fork) {
      if (workspace.draft !== draft) return;
      workspace.summary = fork;
      workspace.onSummary();
    },
    onRefused(error) {
      if (workspace.draft !== draft) return;
      isStale = true;
      report(error, "The paint was not applied");
      void refresh();
    },
  });
  return draft;
}

/** Catches up with the server. */
async function refresh() {
  const { summary: known, draft } = workspace;
  if (!known || !draft || draft.isSending) return;
  const isOvertaken = () => workspace.summary !== known || draft.isSending;
  try {
    const summary = await fetchSummary(known.name);
    if (isOvertaken()) return;
    if (wasOffline) clearNotice();
    if (isStale || summary.version !== known.version) {
      const board = await fetchBoard(summary);
      if (!isOvertaken()) install(board, summary);
    } else if (wasOffline || summary.index !== known.index) {
      workspace.summary = summary;
      workspace.onSummary();
    }
    wasOffline = false;
  } catch (error) {
    if (isOvertaken()) return;
    if (hasCode(error, "map_not_found")) return openMap();
    if (!wasOffline) report(error, "The map is no longer being followed");
    wasOffline = true;
  }
}

export async function watchForever() {
  for (;;) {
    const wait = !workspace.summary || workspace.summary.index === "building" ? WATCH_BUILD_MS : WATCH_EVERY_MS;
    await new Promise((resolve) => setTimeout(resolve, wait));
    // A renewal that fails is tried again, and `refresh` reports the cause.
    await workspace.draft?.keepAlive().catch(() => {});
    if (!document.hidden) await refresh();
  }
}
