// Addresses are relative, so that the page also works under a proxy's prefix.

const UNREACHABLE = "bushel cannot be reached. Check the connection, and that it is running.";
// A little longer than the server itself waits for NATS.
const PATIENCE_MS = 30_000;

export function address(orchard, path, query = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => value)).toString();
  return `api/orchards/${encodeURIComponent(orchard)}/${path}${search && "?"}${search}`;
}

export const flightAddress = (flight, path, query) => address(flight.orchard, `flights/${encodeURIComponent(flight.id)}/${path}`, query);

function failure(status, text) {
  try {
    const answer = JSON.parse(text);
    return Object.assign(new Error(answer.error), { status, answer });
  } catch {
    return Object.assign(new Error(`The server answered ${status}: ${text.slice(0, 200)}`), { status });
  }
}

/** Gives a function that reads an address, and returns the very same value for as long as that has not changed. */
export function follower() {
  let last = {};
  return async (url) => {
    const headers = url === last.url && last.tag ? { "If-None-Match": last.tag } : {};
    let response, text;
    try {
      response = await fetch(new URL(url, location.origin + location.pathname), { headers, cache: "no-store", signal: AbortSignal.timeout(PATIENCE_MS) });
      text = await response.text();
    } catch {
      throw new Error(UNREACHABLE);
    }
    if (response.status === 304) return last.value;
    if (!response.ok) throw failure(response.status, text);
    last = { url, tag: response.headers.get("ETag"), value: JSON.parse(text) };
    return last.value;
  };
}

/** Sends JSON or a form. Only XMLHttpRequest reports how much of an upload has gone. */
export function send(method, url, body, progress = () => {}) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, url);
    request.upload.onprogress = (event) => progress(event.loaded / event.total);
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.onload = () => (request.status < 300 ? resolve(JSON.parse(request.responseText || "null")) : reject(failure(request.status, request.responseText)));
    request.send(body instanceof FormData ? body : JSON.stringify(body));
  });
}

export function formOf(files) {
  const form = new FormData();
  for (const file of files) form.append("file", file, file.name);
  return form;
}
