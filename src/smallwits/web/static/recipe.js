// The form for a new run. The server says which games, learners and settings there are.

import { api } from "./api.js";
import { byId, element, offer, say } from "./dom.js";
import { Task } from "./task.js";

const [form, fields] = ["train-form", "train-fields"].map(byId);
const loading = new Task(() => (fields.disabled = loading.state !== "idle"));
let recipes;

function field([name, { title, value, enum: choices, minimum, maximum, type }]) {
  const input = choices
    ? element("select", { name }, ...choices.map((choice) => new Option(choice)))
    : element("input", { name, type: "number", min: minimum, max: maximum, step: type === "integer" ? 1 : "any", required: "" });
  input.value = value;
  return element("label", { class: "field" }, title, input);
}

function drawRecipe() {
  const recipe = recipes.find(({ model }) => model === form.model.value);
  say(byId("train-about"), recipe.about);
  byId("train-settings").replaceChildren(...Object.entries(recipe.fields).map(field));
}

const loadRecipes = () =>
  loading.run(async (signal) => {
    if (!form.game.length) offer(form.game, await api("training/games", signal));
    recipes = await api(`training/recipes?${new URLSearchParams({ game: form.game.value })}`, signal);
    offer(form.model, Object.fromEntries(recipes.map(({ model, title }) => [model, title])), form.model.value || undefined);
    drawRecipe();
  });

form.game.onchange = loadRecipes;
form.model.onchange = drawRecipe;

/** `start` is given the settings when the person asks for a run. */
export function openRecipe(start) {
  form.onsubmit = (event) => {
    event.preventDefault();
    const inputs = [...form.elements].filter(({ name }) => name);
    start(Object.fromEntries(inputs.map((input) => [input.name, input.type === "number" ? input.valueAsNumber : input.value])));
  };
  if (fields.disabled) loadRecipes();
}
