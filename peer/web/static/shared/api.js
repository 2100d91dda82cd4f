// Calls to the peer.

export class ApiError extends Error {
  /** `status` is 0 when the peer did not answer. */
  constructor(message, status) {
    super(message[0].toUpperCase() + message.slice(1).replace(/\.?$/, "."));
    this.status = status;
  }
}

/** Empty values are left out, and a list repeats its name. */
export function address(path, parameters = {}) {
  const pairs = Object.entries(parameters).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const query = String(new URLSearchParams(pairs.filter(([, value]) => value)));
  return query ? `${path}?${query}` : path;
}

export async function call(method, url, body, options = {}) {
  const headers = { Authorization: `Bearer ${localStorage.getItem("pass")}` };
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), ...options }).catch((error) => {
    throw error.name === "AbortError" ? error : new ApiError("SPINA is not running here; start `spina peer`", 0);
  });
  if (response.ok) return response.json();
  if (response.status === 401) throw new ApiError("this browser has not been let in; run `spina open`", 401);
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(error || `the peer failed with status ${response.status}; see its log`, response.status);
}

export const get = (path, parameters, signal) => call("GET", address(path, parameters), undefined, { signal });
export const post = (path, body = {}) => call("POST", path, body);
export const documentPath = (id, rest = "") => `/api/documents/${encodeURIComponent(id)}${rest}`;

/** An address that works once without a header, for a frame or a download. */
export async function ticketed(path, parameters = {}) {
  const { ticket } = await post("/api/ticket/path", { path: decodeURIComponent(path) });
  return address(path, { ...parameters, ticket });
}

export async function download(path, parameters) {
  Object.assign(document.createElement("a"), { href: await ticketed(path, parameters), download: "" }).click();
}
