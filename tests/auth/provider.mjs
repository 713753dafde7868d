// A real OpenID provider on loopback. Each line on stdin, {keys, redirect}, configures it anew and is
// answered with its issuer. Its login page is a cookie: `person` says who signs in.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";

const installed = createRequire(new URL("../../web/package.json", import.meta.url));
const { default: Provider } = await import(pathToFileURL(installed.resolve("oidc-provider")));
const SCOPES = ["todo:read", "todo:write"];
let provider;
let handle;

async function interact(request, response) {
  const accountId = /person=(\w+)/.exec(request.headers.cookie)?.[1];
  if (!accountId) return provider.interactionFinished(request, response, { error: "access_denied" });
  const { params } = await provider.interactionDetails(request, response);
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, params.scope);
  const result = { login: { accountId }, consent: { grantId: await grant.save() } };
  return provider.interactionFinished(request, response, result);
}

const server = createServer((request, response) =>
  (request.url.startsWith("/interaction/") ? interact : handle)(request, response),
);
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
const issuer = `http://localhost:${server.address().port}`;

for await (const line of createInterface({ input: process.stdin })) {
  const { keys, redirect } = JSON.parse(line);
  provider = new Provider(issuer, {
    jwks: { keys },
    cookies: { keys: ["for tests"] },
    clients: [{ client_id: "todo", client_secret: "a secret: with %signs+", redirect_uris: [redirect] }],
    scopes: ["openid", "offline_access", ...SCOPES],
    claims: { email: ["email"], profile: ["name"] },
    conformIdTokenClaims: false,
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, email: "shared@example.com" }) }),
    renderError: (context, error) => {
      context.body = error;
    },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        enabled: true,
        useGrantedResource: () => true,
        getResourceServerInfo: (_, audience) => ({
          audience,
          scope: SCOPES.join(" "),
          accessTokenFormat: "jwt",
        }),
      },
    },
  });
  handle = provider.callback();
  console.log(`issuer ${issuer}`);
}
process.exit();
