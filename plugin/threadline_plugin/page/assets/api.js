// Calls to the server, with the token that came in the address.

const NO_SERVER = "Threadline is not running. Start it again; your jobs and corrections are kept";
const NO_TOKEN = "This page is locked. Open the address that Threadline showed when it started";

/** The token leaves the address bar, and stays with this tab for reloads. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  sessionStorage.setItem("token", token);
  history.replaceState(null, "", location.pathname);
}

async function request(method, path, body) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = { Authorization: `Bearer ${sessionStorage.getItem("token") ?? ""}` };
  if (isJson) headers["Content-Type"] = "application/json";
  const options = { method, headers, body: isJson ? JSON.stringify(body) : body };
  const response = await fetch(`/page/api/${path}`, options).catch(() =>
    Promise.reject(new Error(NO_SERVER)),
  );
  if (response.ok) return response;
  if (response.status === 401) throw new Error(NO_TOKEN);
  const { error } = await response.json().catch(() => ({}));
  throw new Error(error ?? `The server refused this (status ${response.status})`);
}

const api = async (method, path, body) => (await request(method, path, body)).json();

/** Saves a file, and gives the warnings that came of writing it. */
async function download(path) {
  const response = await request("GET", path);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").split("UTF-8''")[1]);
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return JSON.parse(response.headers.get("Threadline-Warnings"));
}
