// The way to the user's own peer.

const pairing = fetch("pairing.json").then((response) => response.json());
const bytes = (text) => new TextEncoder().encode(text);

export const peerAddress = async () => (await pairing).url;

/** While the peer is stopped, another account could listen on its port. Only the peer can sign with the token. */
export async function isPeerThere() {
  try {
    const { url, token } = await pairing;
    const challenge = crypto.randomUUID();
    const answer = await fetch(`${url}/api/extension/proof?challenge=${challenge}`, { credentials: "omit" });
    const proof = Uint8Array.from((await answer.json()).proof.match(/../g), (pair) => parseInt(pair, 16));
    const key = await crypto.subtle.importKey("raw", bytes(token), { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
    return await crypto.subtle.verify("HMAC", key, proof, bytes(`${url} ${challenge}`));
  } catch {
    return false;
  }
}

/** Resolves to false if it is worth sending again. */
export async function sendVisit(visit) {
  const { url, token } = await pairing;
  const request = { method: "POST", credentials: "omit", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(visit) };
  return fetch(`${url}/api/extension/visits`, request).then(({ ok, status }) => ok || status === 400, () => false);
}
