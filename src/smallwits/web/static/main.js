import { openCribbage } from "./cribbage.js";
import { openPlay } from "./play.js";
import { Task } from "./task.js";
import { openThrows } from "./throws.js";
import { openTrain } from "./train.js";

const PAGES = { play: [openPlay], train: [openTrain], cribbage: [openCribbage, openThrows] };

function route() {
  const [asked, query = ""] = location.hash.slice(1).split("?");
  const name = Object.hasOwn(PAGES, asked) ? asked : "play";
  for (const page of document.querySelectorAll("[data-page]")) page.hidden = page.dataset.page !== name;
  for (const link of document.querySelectorAll("nav a")) link.setAttribute("aria-current", link.hash === `#${name}` && "page");
  Task.cancelAll();
  for (const open of PAGES[name]) open(query);
}

addEventListener("hashchange", route);
route();
