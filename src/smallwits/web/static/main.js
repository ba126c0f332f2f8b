import { action } from "./api.js";
import { openCribbage } from "./cribbage.js";
import { openConnect4, openPlay } from "./play.js";
import { openThrows } from "./throws.js";
import { openTrain } from "./train.js";

const PAGES = {
  play: openPlay,
  train: openTrain,
  connect4: openConnect4,
  cribbage: () => Promise.all([openCribbage(), openThrows()]),
};

const route = action(() => {
  const asked = location.hash.slice(1);
  const name = Object.hasOwn(PAGES, asked) ? asked : "play";
  for (const page of document.querySelectorAll("[data-page]")) page.hidden = page.dataset.page !== name;
  for (const link of document.querySelectorAll("nav a")) {
    if (link.hash === `#${name}`) link.setAttribute("aria-current", "page");
    else link.removeAttribute("aria-current");
  }
  return PAGES[name]();
});

addEventListener("hashchange", route);
route();
