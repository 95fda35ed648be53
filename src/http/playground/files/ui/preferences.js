// What belongs to the person and not to the picture, and so stays out of the address: theme and key.

import { useKey } from "../api.js";
import { DARK, LIGHT } from "../draw/colours.js";
import { button, input } from "./dom.js";

const root = document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches);

export const currentColours = () => (isDark() ? DARK : LIGHT);

/** @param {() => void} onChange */
export function startTheme(onChange) {
  const toggle = button("theme");
  const apply = (theme = "") => {
    root.dataset.theme = theme;
    toggle.ariaPressed = String(isDark());
    onChange();
  };
  toggle.onclick = () => {
    // Switching back to the system's theme follows the system again.
    const other = isDark() ? "light" : "dark";
    const theme = isDark() === systemIsDark.matches ? other : "";
    storage("localStorage")?.setItem("gridroute-theme", theme);
    apply(theme);
  };
  systemIsDark.onchange = () => apply(root.dataset.theme);
  apply(storage("localStorage")?.getItem("gridroute-theme") ?? "");
}

/**
 * The key lasts as long as the tab.
 * @param {() => void} onChange
 */
export function startKey(onChange) {
  const field = input("key");
  field.value = storage("sessionStorage")?.getItem("gridroute-key") ?? "";
  useKey(field.value);
  field.onchange = () => {
    storage("sessionStorage")?.setItem("gridroute-key", field.value);
    useKey(field.value);
    onChange();
  };
}

/**
 * A browser that blocks cookies throws at the mere mention of its storage.
 * @param {"localStorage" | "sessionStorage"} kind
 */
function storage(kind) {
  try {
    return window[kind];
  } catch {
    return null;
  }
}
