/** The official SDK with zod schemas, which its guide teaches first. */
import tools from "tools:zod"
import { serve } from "./sdkServer.ts"

await serve(tools)
