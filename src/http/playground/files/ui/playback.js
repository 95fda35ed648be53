// Plays the searches back against one clock, which counts expansions.

import { count } from "../format.js";
import { button, byId, input } from "./dom.js";
import { stage } from "./stage.js";

const DURATION_MS = 6000;

const [play, scrub] = [button("play"), input("scrub")];
const END = Number(scrub.max);

let longest = 0;
let frame = 0;

play.onclick = () => (frame ? pause() : start());
scrub.oninput = () => {
  pause();
  seek(scrub.valueAsNumber);
};

/** @param {number} expansions Of the longest trace on the stage. */
export function setPlaybackLength(expansions) {
  longest = expansions;
  seek(scrub.valueAsNumber);
}

/** Shows the finished searches, as suits a new query. */
export function finishPlayback() {
  pause();
  seek(END);
}

/** @param {number} position */
function seek(position) {
  scrub.valueAsNumber = position;
  play.disabled = scrub.disabled = longest === 0;
  // The clock starts slowly, so that short searches can be watched too. A ring then grows at an even pace.
  const expansions = Math.ceil(longest * (position / END) ** 2);
  stage.played = position < END ? expansions : Infinity;
  byId("played").textContent = longest > 0 ? count(expansions) : "";
  scrub.ariaValueText = `${count(expansions)} of ${count(longest)} expansions`;
  stage.redraw();
}

function start() {
  const from = scrub.valueAsNumber % END;
  const began = performance.now();
  const step = () => {
    const position = from + ((performance.now() - began) / DURATION_MS) * END;
    if (position >= END) return finishPlayback();
    seek(position);
    frame = requestAnimationFrame(step);
  };
  play.textContent = "Pause";
  step();
}

function pause() {
  cancelAnimationFrame(frame);
  frame = 0;
  play.textContent = "Play";
}
