// The form that starts a new run. The server supplies the games, the learners and their settings.

import { api } from "./api.js";
import { byId, element, setOptions, setText } from "./dom.js";
import { Task } from "./task.js";

const [form, fields] = ["train-form", "train-fields"].map(byId);
const loading = new Task(() => (fields.disabled = loading.state !== "idle"));
let recipes;
/** What the person has typed, by learner and field. It outlasts a change of game. */
const typed = new Map();

function field([name, { title, value, enum: choices, minimum, maximum, type }]) {
  const input = choices
    ? element("select", { name }, ...choices.map((choice) => new Option(choice)))
    : element("input", { name, type: "number", min: minimum, max: maximum, step: type === "integer" ? 1 : "any", required: "" });
  const [key, usual] = [`${form.model.value} ${name}`, element("small")];
  const drawUsual = () => setText(usual, input.value === String(value) ? "" : `usually ${value.toLocaleString("en")}`);
  input.value = typed.get(key) ?? value;
  input.oninput = () => {
    typed.set(key, input.value);
    drawUsual();
  };
  drawUsual();
  return element("label", { class: "field" }, title, usual, input);
}

function drawRecipe() {
  const recipe = recipes.find(({ model }) => model === form.model.value);
  setText(byId("train-about"), recipe.about);
  byId("train-settings").replaceChildren(...Object.entries(recipe.fields).map(field));
}

const loadRecipes = () =>
  loading.run(async (signal) => {
    if (!form.game.length) setOptions(form.game, await api("training/games", signal));
    recipes = await api(`training/recipes?${new URLSearchParams({ game: form.game.value })}`, signal);
    setOptions(form.model, Object.fromEntries(recipes.map(({ model, title }) => [model, title])), form.model.value || undefined);
    drawRecipe();
  });

form.game.onchange = loadRecipes;
form.model.onchange = drawRecipe;

/** Shows the form. `start` is called with its settings when the person submits it. */
export function openRecipe(start) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...form.elements].filter(({ name }) => name);
    start(Object.fromEntries(inputs.map((input) => [input.name, input.type === "number" ? input.valueAsNumber : input.value])));
  };
  if (fields.disabled) loadRecipes();
}
