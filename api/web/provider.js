// The OpenID provider of the tests: oidc-provider, which is certified. Only its accounts and its login page are ours.
// Usage: node provider.js ISSUER SERVICE CLIENT_SECRET
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const [issuer, service, secret] = process.argv.slice(2);
const lists = Array.from({ length: 150 }, (_, i) => `mailing-list-${i}`);
const accounts = {
  ana: { email: "ana@example.com", email_verified: true, groups: [...lists, "growth", "data-leads"] },
  bo: { email: "bo@example.com", email_verified: true },
  unverified: { email: "ana@example.com", email_verified: false, groups: ["growth"] },
};

const provider = new Provider(issuer, {
  clients: [{ client_id: "page", client_secret: secret, redirect_uris: [`${service}/auth/callback`] }],
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  cookies: { keys: [randomUUID()] },
  pkce: { required: () => true },
  claims: { email: ["email", "email_verified"], profile: ["groups"] },
  findAccount: (_, id) => ({ accountId: id, claims: () => ({ sub: id, ...accounts[id] }) }),
  extraTokenClaims: (_, token) => accounts[token.accountId],
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    resourceIndicators: { getResourceServerInfo: () => ({ scope: "email", accessTokenFormat: "jwt" }) },
  },
});

/** Asks who is there, and consents to whatever the client wants. */
async function interact(request, response) {
  const { prompt, params, session } = await provider.interactionDetails(request, response);
  const accountId = prompt.name === "login" ? new URL(request.url, issuer).searchParams.get("as") : session.accountId;
  if (!accountId) {
    const links = [...Object.keys(accounts), "cancel"].map((name) => `<p><a href="?as=${name}">${name}</a>`);
    response.setHeader("Content-Type", "text/html");
    return response.end(`<!doctype html><link rel="icon" href="data:,"><h1>Who are you?</h1>${links.join("")}`);
  }
  if (!accounts[accountId]) return provider.interactionFinished(request, response, { error: "access_denied" });
  if (prompt.name === "login") return provider.interactionFinished(request, response, { login: { accountId } });

  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, "email");
  return provider.interactionFinished(request, response, { consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
createServer((request, response) =>
  request.url.startsWith("/interaction/") ? interact(request, response) : serve(request, response),
).listen(new URL(issuer).port, "127.0.0.1");
