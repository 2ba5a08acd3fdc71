/** What all peers share: the answer to a call, and the port after `--http`, if any. */

export const answer = (input: unknown): { owner: string; commits: number } => ({
  owner: (input as { owner: string }).owner,
  commits: 1,
})

export const port = process.argv[2] === "--http" ? Number(process.argv[3]) : undefined
