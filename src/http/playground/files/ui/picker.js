// The choice of map, and the line that describes the open one.

/** @import { Summary } from "../types.js" */
import { count, words } from "../format.js";
import { DEMOS } from "../map/demos.js";
import { listMaps } from "../map/library.js";
import { settings, turnTo } from "../settings.js";
import { workspace } from "../workspace.js";
import { byId, find, make } from "./dom.js";

const picker = find("#map", HTMLSelectElement);

/** @type {Record<string, string>} */
const INDEX_STATES = { ready: "index ready", building: "building the index…", none: "no index" };

/** @type {Summary[]} */
let maps = [];
let offered = "";

picker.onchange = () => turnTo(picker.value);
// Games make maps while the page is open. If this fails, the list that is there will do.
picker.onfocus = picker.onpointerenter = () => refreshMaps().catch(() => {});

export async function refreshMaps() {
  maps = await listMaps();
  showPicker();
  return maps;
}

export function showPicker() {
  const names = new Set(maps.map(({ name }) => name));
  if (settings.map && !DEMOS.has(settings.map)) names.add(settings.map);
  // Replacing the options closes an open list.
  if (picker.length === 0 || offered !== String([...names])) {
    offered = String([...names]);
    const stored = make("optgroup", { label: "On this server" }, ...[...names].map((name) => new Option(name)));
    const demos = [...DEMOS].map(([name, { title }]) => new Option(`Demo: ${title}`, name));
    picker.replaceChildren(...(names.size > 0 ? [stored] : []), make("optgroup", { label: "Demos" }, ...demos));
  }
  picker.value = settings.map;
  document.title = [settings.map, "gridroute playground"].filter(Boolean).join(" · ");
}

export function showAbout() {
  const { board, summary } = workspace;
  const facts = board && [
    `${count(board.width)} × ${count(board.height)}`,
    board.floors > 1 && `${board.floors} floors`,
    board.layout.isHex && words(board.topology),
    summary && `version ${summary.version}`,
    summary && (INDEX_STATES[summary.index] ?? `index ${summary.index}`),
  ];
  const badge = settings.draft ? [make("span", { className: "badge" }, "Draft")] : [];
  byId("about").replaceChildren(...badge, facts?.filter(Boolean).join(" · ") ?? "");
}
