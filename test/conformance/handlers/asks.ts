import type { Handlers } from "../generated/modules/asks/handlers.ts"
import type { Asks } from "../generated/runtime/handlers/types.ts"

/** A form with one required text. */
const askFor = async (ctx: Asks, key: string, field: string, message: string) => {
  const answer = await ctx.elicit(key, {
    message,
    requestedSchema: {
      type: "object",
      properties: { [field]: { type: "string" } },
      required: [field],
    },
  })
  return answer.content?.[field] ?? "unknown"
}

const askName = (ctx: Asks) => askFor(ctx, "user_name", "name", "What is your name?")

const askModel = async (ctx: Asks, key: string, messages: string) =>
  (await ctx.sample(key, { messages, maxTokens: 100 })).text

const confirm = async (_input: unknown, ctx: Asks) => {
  const answer = await ctx.elicit("confirm", {
    message: "Please confirm",
    requestedSchema: { type: "object", properties: { ok: { type: "boolean" } }, required: ["ok"] },
  })
  // The runtime has refused any state that it did not sign, before this handler ran.
  return `state-ok: ${answer.content?.ok}`
}

const completed = (answer: { action: string; content?: unknown }) =>
  `Elicitation completed: action=${answer.action}, content=${JSON.stringify(answer.content)}`

const options = ["option1", "option2", "option3"]
const titled = ["First", "Second", "Third"].map((title, index) => ({
  const: `value${index + 1}`,
  title,
}))

export default {
  tools: {
    test_sampling: async ({ prompt }, ctx) =>
      `LLM response: ${await askModel(ctx, "reply", prompt)}`,
    test_elicitation: async ({ message }, ctx) => {
      const answer = await ctx.elicit("user", {
        message,
        requestedSchema: {
          type: "object",
          properties: {
            username: { type: "string", description: "User's response" },
            email: { type: "string", description: "User's email address" },
          },
          required: ["username", "email"],
        },
      })
      return `User response: ${JSON.stringify(answer)}`
    },
    test_elicitation_sep1034_defaults: async (_input, ctx) =>
      completed(
        await ctx.elicit("profile", {
          message: "Review your profile",
          requestedSchema: {
            type: "object",
            properties: {
              name: { type: "string", default: "John Doe" },
              age: { type: "integer", default: 30 },
              score: { type: "number", default: 95.5 },
              status: {
                type: "string",
                enum: ["active", "inactive", "pending"],
                default: "active",
              },
              verified: { type: "boolean", default: true },
            },
          },
        }),
      ),
    test_elicitation_sep1330_enums: async (_input, ctx) =>
      completed(
        await ctx.elicit("choices", {
          message: "Make your choices",
          requestedSchema: {
            type: "object",
            properties: {
              untitledSingle: { type: "string", enum: options },
              titledSingle: { type: "string", oneOf: titled },
              legacyEnum: {
                type: "string",
                enum: ["opt1", "opt2", "opt3"],
                enumNames: ["Option One", "Option Two", "Option Three"],
              },
              untitledMulti: { type: "array", items: { type: "string", enum: options } },
              titledMulti: { type: "array", items: { anyOf: titled } },
            },
          },
        }),
      ),
    test_streaming_elicitation: (_input, ctx) => {
      ctx.progress(1, 2)
      return askName(ctx)
    },
    test_missing_capability: (_input, ctx) => askModel(ctx, "reply", "Say hello"),
    test_input_required_result_elicitation: async (_input, ctx) => `Hello, ${await askName(ctx)}!`,
    test_input_required_result_sampling: (_input, ctx) =>
      askModel(ctx, "capital_question", "What is the capital of France?"),
    test_input_required_result_list_roots: async (_input, ctx) =>
      `Roots: ${(await ctx.roots("client_roots")).map((root) => root.uri).join(", ")}`,
    test_input_required_result_request_state: confirm,
    test_input_required_result_tampered_state: confirm,
    test_input_required_result_multiple_inputs: async (_input, ctx) =>
      JSON.stringify(
        await Promise.all([
          askName(ctx),
          askModel(ctx, "greeting", "Generate a greeting"),
          ctx.roots("client_roots"),
        ]),
      ),
    test_input_required_result_multi_round: async (_input, ctx) => {
      const name = await askFor(ctx, "step1", "name", "Step 1: What is your name?")
      const color = await askFor(ctx, "step2", "color", "Step 2: What is your favorite color?")
      return `${name} likes ${color}.`
    },
    test_input_required_result_capabilities: async (_input, ctx) => {
      const { elicitation, sampling } = ctx.client.capabilities
      const answers = [
        elicitation && askName(ctx),
        sampling && askModel(ctx, "greeting", "Say hello"),
      ]
      return JSON.stringify(await Promise.all(answers))
    },
  },
  prompts: {
    test_input_required_result_prompt: async (_args, ctx) =>
      `Write about ${await askFor(ctx, "user_context", "context", "What context should the prompt use?")}.`,
  },
} satisfies Handlers
