import { byId, say } from "./dom.js";

/** A GET, or with a body a POST. Throws the server's reason. */
export async function api(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" } };
  const response = await fetch(`api/${path}`, body && { ...post, body: JSON.stringify(body) }).catch(() => {
    throw new Error("the server does not answer; is it still running?");
  });
  const answer = await response.json().catch(() => ({ detail: response.statusText }));
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

export const showError = (error) => say(byId("error"), `Error: ${error.message}`);

/** Wraps something the person does: the last error goes, and a new one is shown. */
export const action = (work) => async (event) => {
  say(byId("error"), "");
  try {
    await work(event);
  } catch (error) {
    showError(error);
  }
};
