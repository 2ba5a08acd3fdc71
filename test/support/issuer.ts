// An authorization server on loopback. It signs with node:crypto, so effect/jose is not its own judge.
import { generateKeyPairSync, randomUUID, sign } from "node:crypto"
import { once } from "node:events"
import { createServer } from "node:http"
import type { AddressInfo } from "node:net"
import { text } from "node:stream/consumers"

const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url")

export const makeKey = (alg = "ES256") => {
  const { publicKey, privateKey } =
    alg === "RS256"
      ? generateKeyPairSync("rsa", { modulusLength: 2048 })
      : generateKeyPairSync("ec", { namedCurve: "P-256" })
  const kid = randomUUID()
  return {
    jwk: { ...publicKey.export({ format: "jwk" }), kid, use: "sig" },
    privateJwk: privateKey.export({ format: "jwk" }),
    sign: (claims: object, header = {}) => {
      const signed = `${encode({ alg, kid, ...header })}.${encode(claims)}`
      const options = { key: privateKey, dsaEncoding: "ieee-p1363" as const }
      return `${signed}.${sign("sha256", Buffer.from(signed), options).toString("base64url")}`
    },
  }
}

export const inSeconds = (seconds: number) => Math.floor(Date.now() / 1000) + seconds

export const startIssuer = async (audience = "https://mcp.example.com/mcp") => {
  const server = createServer(async (request, response) => {
    const send = (body: object) =>
      response.setHeader("content-type", "application/json").end(JSON.stringify(body))
    if (issuer.isDown) return response.writeHead(500).end()
    if (request.url === "/jwks") {
      issuer.keyFetches++
      return send({ keys: issuer.keys.map(({ jwk }) => jwk) })
    }
    if (request.url === "/.well-known/oauth-authorization-server") {
      return send({
        issuer: url,
        authorization_endpoint: `${url}/authorize`,
        token_endpoint: `${url}/token`,
        response_types_supported: ["code"],
        grant_types_supported: ["client_credentials"],
        token_endpoint_auth_methods_supported: ["client_secret_basic"],
      })
    }
    if (request.url !== "/token") return response.writeHead(404).end()
    const { resource, scope } = Object.fromEntries(new URLSearchParams(await text(request)))
    const [clientId] = atob(request.headers.authorization!.slice("Basic ".length)).split(":")
    issuer.grants.push({ resource, scope })
    const token = issuer.token(clientId, scope, { aud: resource })
    return send({ access_token: token, token_type: "Bearer", expires_in: 3600, scope })
  })
  await once(server.listen(0, "127.0.0.1"), "listening")
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  const issuer = {
    url,
    settings: { issuer: url, audience, jwksUrl: `${url}/jwks` },
    keys: [makeKey()],
    keyFetches: 0,
    isDown: false,
    grants: new Array<object>(),
    claims: (sub: string | undefined, scope = "") => ({
      iss: url,
      aud: audience,
      exp: inSeconds(3600),
      sub,
      scope,
    }),
    token: (sub: string | undefined, scope = "", claims = {}): string =>
      issuer.keys[0]!.sign({ ...issuer.claims(sub, scope), ...claims }),
    close: () => void server.close().closeAllConnections(),
  }
  return issuer
}
