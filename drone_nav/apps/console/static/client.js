// Requests to the console's server. Each throws an `Error` whose message is meant for the user.

const UNREACHABLE = "The console's server is not responding. Start it again with “drone-nav serve”.";

// Posts `body`, which is JSON text or a file, and returns the response.
export async function postJson(url, body, signal) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(url, { method: "POST", headers, body, signal }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server answered ${response.status} ${response.statusText}.`);
}

// Yields each object of a JSON Lines `response`, as it arrives.
export async function* readEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let partialLine = "";
  while (true) {
    const { value, done } = await reader.read().catch(() => {
      throw new Error(UNREACHABLE);
    });
    if (done) return;
    const lines = (partialLine + value).split("\n");
    partialLine = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}
