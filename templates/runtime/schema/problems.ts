/** Says what is wrong with a value, by field. No message quotes a value, so each is safe to log. */
import * as SchemaIssue from "effect/SchemaIssue"

export interface Problem {
  readonly path: ReadonlyArray<PropertyKey>
  readonly message: string
}

const MAX_PROBLEMS = 10
const MAX_KEY_LENGTH = 128
const MAX_MESSAGE_LENGTH = 1000

const shortened = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length).replace(/[\ud800-\udbff]$/, "")}…` : text

const stepText = (step: PropertyKey): string => {
  if (typeof step !== "string") return `[${String(step)}]`
  const key = shortened(step, MAX_KEY_LENGTH)
  return /^[\p{L}_$][\p{L}\p{N}_$-]*$/u.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`
}

const problemText = ({ path, message }: Problem): string => {
  const text = shortened(message, MAX_MESSAGE_LENGTH)
  return path.length === 0 ? text : `${path.map(stepText).join("").replace(/^\./, "")}: ${text}`
}

export const messageOf = (issue: SchemaIssue.Issue): string => {
  const problems = problemsOf(issue)
  const shown = new Set(problems.slice(0, MAX_PROBLEMS).map(problemText))
  if (problems.length > MAX_PROBLEMS) shown.add(`and ${problems.length - MAX_PROBLEMS} more`)
  return [...shown].join("; ")
}

const effectMessage = SchemaIssue.makeFormatterDefault()

const leafMessage = (issue: SchemaIssue.Issue): string => {
  if (issue._tag === "MissingKey") return "Required, but missing"
  if (issue._tag === "UnexpectedKey") return "Not allowed"
  if (issue._tag === "OneOf") return "Fits several alternatives, but must fit exactly one"
  return effectMessage(issue).replace(/^Expected never$/, "Not allowed")
}

export const problemsOf = (
  issue: SchemaIssue.Issue,
  path: ReadonlyArray<PropertyKey> = [],
): Array<Problem> => {
  switch (issue._tag) {
    case "Pointer":
      return problemsOf(issue.issue, [...path, ...issue.path])
    case "Encoding":
      return problemsOf(issue.issue, path)
    case "Composite":
      return issue.issues.flatMap((each) => problemsOf(each, path))
    case "Filter":
      if (issue.issue._tag !== "InvalidValue") return problemsOf(issue.issue, path)
      break
    case "AnyOf": {
      if (issue.issues.length === 0) break
      if (issue.issues.length === 1) return issue.issues.flatMap((each) => problemsOf(each, path))
      // Effect lists these flat, which reads as if every alternative had to be met.
      const alternatives = new Set(issue.issues.map((each) => `(${messageOf(each)})`))
      return [{ path, message: `Fits no alternative: ${[...alternatives].join(" or ")}` }]
    }
  }
  return [{ path, message: leafMessage(issue) }]
}
