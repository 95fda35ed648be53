// Ties each control to the setting of its name, and shows only those that matter to the view.

/** @import { Board } from "../map/board.js" */
/** @import { Key } from "../settings.js" */
import { ALGORITHMS } from "../algorithms.js";
import { coordinates } from "../format.js";
import { change, parse, settings } from "../settings.js";
import { budgets } from "../views/areas.js";
import { VIEWS } from "../views/runner.js";
import { radii } from "../views/sight.js";
import { workspace } from "../workspace.js";
import { byId, find, make } from "./dom.js";

/** @param {string} name */
const select = (name) => find(`select[name="${name}"]`, HTMLSelectElement);
/** @param {string} name */
const field = (name) => find(`aside input[name="${name}"]`, HTMLInputElement);

const controls = [...document.querySelectorAll(":is(main, aside) [name]")].filter(
  (control) => control instanceof HTMLInputElement || control instanceof HTMLSelectElement,
);

const floors = byId("floors");
const compared = Object.keys(ALGORITHMS).map((value) => make("input", { type: "checkbox", value }));

export function startControls() {
  select("algorithm").append(...Object.entries(ALGORITHMS).map(([name, { title }]) => new Option(title, name)));
  for (const box of compared) {
    const { title, note } = ALGORITHMS[box.value];
    byId("compared").append(make("label", { title: `${title}: ${note}` }, box, title));
    box.onchange = () => {
      change(parse([["compare", String(compared.filter(({ checked }) => checked).map(({ value }) => value))]]));
      showSettings();
    };
  }
  for (const control of controls) {
    const isTyped = control.type === "text";
    control.addEventListener(isTyped ? "change" : "input", () => read(control));
    control.addEventListener("blur", () => setTimeout(showSettings));
  }
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
function read(control) {
  const isBox = control instanceof HTMLInputElement && control.type === "checkbox";
  const text = isBox ? String(control.checked) : control.value;
  const values = parse([[control.name, control.name === "size" ? text || "0" : text]]);
  const { board } = workspace;
  const end = values.start ?? values.goal;
  const isValid = control.name in values && (!end || Boolean(board?.contains(end)));
  control.ariaInvalid = String(!isValid);
  if (isValid) change(end && board ? { [control.name]: board.clamp(end) } : values);
}

/**
 * Offers the choices that depend on the map.
 * @param {Board} board
 */
export function fitControlsTo(board) {
  const profiles = [...board.profiles.keys()].map((name) => new Option(name));
  select("profile").replaceChildren(new Option("Default", ""), ...profiles);
  select("profile").disabled = profiles.length === 0;
  offerFloors(board.floors);
  for (const [name, { step, usual, most }] of Object.entries({ budget: budgets(board), radius: radii(board) })) {
    Object.assign(field(name), { min: step, step, max: most, defaultValue: usual });
  }
  showSettings();
}

/** @param {number} count */
function offerFloors(count) {
  floors.hidden = count === 1;
  // The switch keeps the focus while it is used.
  if (floors.childElementCount === count) return;
  const choices = Array.from({ length: count }, (_, floor) => {
    const radio = make("input", {
      type: "radio",
      name: "floor",
      ariaLabel: `Floor ${floor}`,
      onchange: () => change({ floor }),
    });
    return make("label", {}, radio, String(floor));
  });
  floors.replaceChildren(...choices);
}

export function showSettings() {
  for (const control of controls) {
    const value = settings[/** @type {Key} */ (control.name)];
    if (control instanceof HTMLSelectElement) control.value = String(value);
    else if (control.type === "radio") control.checked = control.value === value;
    else if (control.type === "checkbox") control.checked = Boolean(value);
    else if (control !== document.activeElement) {
      control.value = Array.isArray(value) ? coordinates(value.map(Number)) : String(value || control.defaultValue);
      control.ariaInvalid = "false";
    }
  }
  floors.querySelectorAll("input").forEach((radio, floor) => (radio.checked = floor === settings.floor));
  for (const box of compared) box.checked = settings.compare.includes(box.value);
  field("size").placeholder = String(workspace.board?.profiles.get(settings.profile)?.size ?? 1);

  const holding = conditions();
  for (const element of document.querySelectorAll("[data-when]")) {
    element.toggleAttribute("hidden", !holding.includes(element.getAttribute("data-when") ?? ""));
  }
}

/** The values of `data-when` that hold now. */
function conditions() {
  const { view, algorithm } = settings;
  const { board } = workspace;
  const isGridRoute = view === "route" && algorithm !== "navmesh";
  return [
    view,
    ...VIEWS[view].ends,
    view !== "compare" && "single",
    (view === "compare" || (isGridRoute && settings.explored)) && "playable",
    (isGridRoute || view === "compare") && "smoothable",
    (view === "route" || view === "compare") && "routing",
    isGridRoute && !["index", "line"].includes(algorithm) && "traceable",
    isGridRoute && ["astar", "greedy"].includes(algorithm) && "guided",
    isGridRoute && algorithm === "astar" && "weighted",
    !board?.layout.isHex && "square",
    Boolean(board?.tiles.length) && "tiled",
  ];
}
