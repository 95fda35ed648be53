// Starts the Chromium that is installed, and opens the playground in it.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { ROOT } from "./server.js";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

export function launch() {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!executablePath) throw new Error("no chromium on PATH; install it, or set CHROMIUM to a browser");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/**
 * With PLAYGROUND_FROM_DISK set, the page's files come from the source tree, which saves a build.
 * @param {import("playwright-core").Browser} browser
 * @param {import("playwright-core").BrowserContextOptions} [options]
 */
export async function newPage(browser, options) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  if (process.env.PLAYGROUND_FROM_DISK) {
    await page.route(
      ({ pathname }) => pathname === "/" || pathname.startsWith("/playground/"),
      (route) => {
        const file = new URL(route.request().url()).pathname.replace(/^\/(playground\/)?/, "") || "index.html";
        return route.fulfill({ path: join(ROOT, "src/http/playground/files", file) });
      },
    );
  }
  return page;
}

/**
 * Waits until a map is open and its answers are drawn.
 * @param {import("playwright-core").Page} page
 */
export async function settled(page) {
  await page.locator('#stage[aria-busy="false"]').waitFor();
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
}
