/** Says how the generated folder differs from a build, a diagnostic a file. */
import { posix } from "node:path"
import type { Diagnostic } from "../diagnostics/report.ts"
import type { Drift } from "./generatedFolder.ts"

const REBUILD = "run `mcpgen build`, and commit the result"

const FINDINGS: Readonly<Record<keyof Drift, Pick<Diagnostic, "code" | "message" | "hint">>> = {
  changed: {
    code: "changed-file",
    message: "this file differs from what the manifest generates",
    hint: REBUILD,
  },
  missing: { code: "missing-file", message: "this generated file is missing", hint: REBUILD },
  leftover: {
    code: "leftover-file",
    message: "the manifest no longer generates this file",
    hint: REBUILD,
  },
  foreign: {
    code: "foreign-file",
    message: "a generated file belongs here, but this one lacks mcpgen's header",
    hint: "move or delete it, or generate into another folder with `paths.generated`",
  },
}

/** `folder` is from the working directory. */
export const driftDiagnostics = (
  folder: string,
  drift: Drift,
  kinds: ReadonlyArray<keyof Drift> = ["changed", "missing", "leftover", "foreign"],
): Array<Diagnostic> =>
  kinds.flatMap((kind) =>
    drift[kind].map((path) => ({
      severity: "error",
      ...FINDINGS[kind],
      file: posix.join(folder, path),
      line: 1,
      column: 1,
    })),
  )
