/** Spares an adapter the passes over a message that would change nothing. */
import type * as McpProtocol from "effect/ai/McpProtocol"
import type * as Rpc from "effect/rpc/Rpc"
import * as RpcGroup from "effect/rpc/RpcGroup"
import * as Schema from "effect/Schema"
import type { ProtocolVersion } from "../settings.ts"
import { hasEveryField, verbatimLists } from "./lists.ts"

const CALL = "tools/call"

/**
 * Effect decodes a call's parameters to refuse bad ones, and then again for the handler; here only
 * the first is done. Its adapter has already checked a call's result and made it JSON, so that is
 * encoded again only for a version that must drop fields.
 */
export const leanCodecs = (
  adapter: McpProtocol.ProtocolAdapter,
  version: ProtocolVersion,
): Pick<McpProtocol.ProtocolAdapter, "clientRpcs" | "payloadCodecs"> => {
  const rpcs = adapter.clientRpcs.requests as ReadonlyMap<string, Rpc.Rpc<string>>
  const verbatim = [...verbatimLists(version), ...(hasEveryField(version) ? [CALL] : [])]
  const lean = (rpc: Rpc.Rpc<string>) => {
    const sent = verbatim.includes(rpc._tag) ? rpc.setSuccess(Schema.Any) : rpc
    return rpc._tag === CALL ? sent.setPayload(Schema.Any) : sent
  }
  return {
    clientRpcs: RpcGroup.make(...Array.from(rpcs.values(), lean)),
    payloadCodecs: (rpc) => adapter.payloadCodecs(rpc._tag.endsWith(CALL) ? rpcs.get(CALL)! : rpc),
  }
}
