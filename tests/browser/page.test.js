// The page as a whole: its first screen, its address, its errors and its looks.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DARK, LIGHT } from "../../src/http/playground/files/draw/colours.js";
import { ROOT, Server } from "./server.js";
import { ACROSS_THE_YARD, YARD, eventually, visit } from "./visit.js";

test("the program serves every file, under a strict policy", async (t) => {
  const server = await Server.start();
  t.after(() => server.stop());
  const folder = join(ROOT, "src/http/playground/files");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => file.includes("."));
  for (const file of files.filter((file) => file !== "types.js")) {
    const response = await fetch(server.url + (file === "index.html" ? "/" : `/playground/${file}`));
    assert.equal(await response.text(), readFileSync(join(folder, file), "utf8"), file);
    const policy = response.headers.get("Content-Security-Policy") ?? "";
    assert.match(policy, /^default-src 'none'; script-src 'self';/);
    assert.doesNotMatch(policy, /unsafe|\*|data:|http/);
  }
});

test("a server with no maps shows a demo, its route, cost and time", async (t) => {
  const user = await visit(t, "", { maps: {} });
  await user.sees("#verdict", "Route found");
  await user.seesFact("Time", /^[\d.]+ [µm]s$/);
  const route = await user.server.call("POST", "/path", { map: "playground-ruins", start: [15, 18], goal: [64, 15] });
  await user.seesFact("Cost", route.cost.toFixed(2));
  assert.equal((await user.server.call("GET", "/maps/playground-ruins")).ttl_s, 3600);
});

test("a server with maps shows one of them, between ends that are joined, and writes nothing", async (t) => {
  const islands = { rows: ["..#....#.", "..#....#.", "###....##", "..#....#."] };
  const user = await visit(t, "", { maps: { islands } });
  await user.sees("#verdict", "Route found");
  await user.sees("#about", /^9 × 4/);
  assert.deepEqual(await user.server.names(), ["islands"]);
});

test("the address restores the picture, and Back returns to the last map", async (t) => {
  const user = await visit(t, ACROSS_THE_YARD, { maps: { yard: YARD, lawn: { width: 3, height: 2 } } });
  await user.page.getByLabel("Diagonals").selectOption("always");
  await user.page.getByRole("combobox", { name: "Algorithm" }).selectOption("dijkstra");
  await user.press("Zoom out");
  await eventually(async () => assert.ok(user.setting("camera")));
  await user.page.reload();
  await user.seesFact("Algorithm", "Dijkstra, optimal");
  await user.seesFact("Cost", "9.07");

  await user.page.locator("#map").selectOption("lawn");
  await user.sees("#about", /^3 × 2/);
  await user.page.goBack();
  await user.sees("#about", /^7 × 5/);
  await user.seesFact("Cost", "9.07");

  // Back again, this time before the address can have changed.
  await user.page.evaluate(() => {
    const picker = /** @type {HTMLSelectElement} */ (document.querySelector("#map"));
    picker.value = "lawn";
    picker.dispatchEvent(new Event("change"));
    history.back();
  });
  await user.sees("#about", /^7 × 5/);
});

test("nonsense in the address falls back to what makes sense", async (t) => {
  const nonsense = "view=x&algorithm=constructor&goal=99,0,7&size=-1&camera=1,1,0&floor=9&profile=no&__proto__=1";
  const user = await visit(t, `map=yard&start=0,0&${nonsense}`);
  await user.seesFact("Cost", "12");
});

test("the copied command gives the answer on the screen", async (t) => {
  const maps = { yard: { ...YARD, terrain: { "~": 4, "'": 2 } } };
  const window = { permissions: ["clipboard-read", "clipboard-write"] };
  const user = await visit(t, `${ACROSS_THE_YARD}&even=true&diagonal=always`, { maps, window });
  await user.press("Copy as curl");
  await user.sees("#curl", "Copied");
  const command = await user.page.evaluate(() => navigator.clipboard.readText());
  const answer = JSON.parse(execSync(`${command} --silent --noproxy '*'`, { encoding: "utf8" }));
  await user.seesFact("Cost", answer.cost.toFixed(2));
});

test("with no clipboard, the command is shown, and never holds the key", async (t) => {
  const prepare = (/** @type {import("playwright-core").Page} */ page) =>
    page.addInitScript(() => Object.defineProperty(navigator, "clipboard", { value: undefined }));
  const user = await visit(t, ACROSS_THE_YARD, { prepare });
  await user.page.getByLabel("API key").fill("sesame");
  await user.press("Copy as curl");
  const command = await user.page.locator("#copy-text").inputValue();
  assert.match(command, /^curl '.*\/path' -H "Authorization: Bearer \$GRIDROUTE_KEY" -d '/);
  assert.doesNotMatch(command + user.page.url(), /sesame/);
});

test("errors show the problem's detail, and a server that has gone is reported", async (t) => {
  const user = await visit(t, "map=missing");
  const { detail } = await (await fetch(`${user.server.url}/maps/missing`)).json();
  await user.sees("#notice-title", "missing cannot be opened");
  assert.equal((await user.page.locator("#notice-detail").innerText()).toLowerCase(), detail.toLowerCase());

  await user.page.locator("#map").selectOption("yard");
  await user.sees("#verdict", "Route found");
  user.server.stop();
  await user.sees("#notice-detail", /does not answer/);
});

test("when writes need a key, the page says so, and goes on once it has one", async (t) => {
  const refusal = { status: 401, code: "unauthorized", detail: "this call needs the write key" };
  const prepare = (/** @type {import("playwright-core").Page} */ page) =>
    page.route("**/maps/*", (route) => {
      const isAllowed =
        route.request().method() === "GET" || route.request().headers().authorization === "Bearer sesame";
      return isAllowed
        ? route.fallback()
        : route.fulfill({ status: 401, contentType: "application/problem+json", json: refusal });
    });
  const user = await visit(t, "", { maps: {}, prepare });
  await user.sees("#notice-title", /without the write key/);
  await user.press("Enter key");
  await user.page.keyboard.type("sesame\n");
  await user.sees("#verdict", "Route found");
  assert.ok(await user.page.locator("#notice").isHidden());
});

test("tiles and file names that look like markup stay text", async (t) => {
  const user = await visit(t, "map=odd", { maps: { odd: { rows: ["<b>&🌲"], terrain: { default: 2 } } } });
  await user.aim([2.5, 0.5], 80);
  await user.hover([4, 0]);
  await user.sees("#readout", "[4, 0] · tile “🌲” · cost 2");
  await user.drop("<img src=x>.json", '{"rows": ["."], "<img src=x>": 1}');
  await user.sees("#upload-dialog .problem", /<img src=x>/);
  assert.equal(await user.page.locator("img").count(), 1);
});

test("the theme follows the system until it is switched, and the switch is remembered", async (t) => {
  const user = await visit(t, ACROSS_THE_YARD, { window: { colorScheme: "dark" } });
  await user.aim([3.5, 2.5], 60);
  assert.equal(await user.colourAt([3.5, 1.5]), DARK.wall);
  await user.press("Dark theme");
  assert.equal(await user.colourAt([3.5, 1.5]), LIGHT.wall);
  await user.page.reload();
  assert.equal(await user.colourAt([3.5, 1.5]), LIGHT.wall);
});

test("no view overflows a narrow window", async (t) => {
  const user = await visit(t, "", { maps: {}, window: { viewport: { width: 340, height: 640 } } });
  for (const view of ["Compare", "Range", "Flow field", "Field of view", "Line of sight", "Route"]) {
    await user.pick(view);
    await user.page.locator('#stage[aria-busy="false"]').waitFor();
    assert.equal(await user.page.evaluate(() => document.documentElement.scrollWidth), 340, view);
  }
});
