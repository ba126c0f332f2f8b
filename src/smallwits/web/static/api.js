/**
 * Calls the server: a GET, or a POST if there is a body. On failure it throws an Error with the
 * server's message and the HTTP `status`, which is 0 if the server did not answer.
 */
export async function api(path, signal, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const fail = (status, message) => {
    signal.throwIfAborted();
    throw Object.assign(new Error(message), { status });
  };
  const lost = () => fail(0, "the server does not answer; is it still running?");
  const response = await fetch(`api/${path}`, { signal, ...post }).catch(lost);
  if (response.status >= 500) fail(response.status, "the server failed; its terminal may say why");
  const answer = await response.json().catch(lost);
  if (!response.ok) fail(response.status, answer.detail);
  signal.throwIfAborted();
  return answer;
}
