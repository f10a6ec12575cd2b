// Requests to `wayfield replay view`.

/** The JSON at a path. It rejects with the cause, which `isPassing` if the command is away. */
export async function fetched(path, query = null) {
  let response;
  try {
    response = await fetch(path, query && { method: "POST", body: JSON.stringify(query) });
    if (response.ok) return await response.json();
  } catch {
    throw Object.assign(new Error("`wayfield replay view` is not answering"), { isPassing: true });
  }
  throw new Error(await response.text());
}
