/** Runs the contenders in turn, round after round, and prints how they compare. */
import type { Cost } from "./process.ts"

export type Contenders = Readonly<Record<string, () => Promise<Cost>>>

export const quantile = (values: ReadonlyArray<number>, share: number): number => {
  const sorted = values.toSorted((a, b) => a - b)
  const place = (sorted.length - 1) * share
  const below = sorted[Math.floor(place)]!
  return below + (sorted[Math.ceil(place)]! - below) * (place % 1)
}

const figure = (value: number): string =>
  value.toLocaleString("en", { maximumSignificantDigits: 3 })

/** A Markdown table. Each ratio is the first contender's median over the row's. */
export const compare = async (
  title: string,
  { rounds, unit = "ms" }: { readonly rounds: number; readonly unit?: "ms" | "µs" },
  contenders: Contenders,
): Promise<void> => {
  const rows = Object.entries(contenders).map(([name, run]) => ({
    name,
    run,
    costs: new Array<Cost>(),
  }))
  for (let round = 0; round < rounds; round++) {
    for (const { run, costs } of rows) costs.push(await run())
  }

  const scale = unit === "µs" ? 1000 : 1
  const at = (costs: ReadonlyArray<Cost>, key: keyof Cost, share = 0.5): number =>
    quantile(
      costs.map((cost) => cost[key]),
      share,
    )
  const cells = (costs: ReadonlyArray<Cost>, key: "cpuMs" | "wallMs"): Array<string> => {
    const [low, median, high] = [0.25, 0.5, 0.75].map((share) => at(costs, key, share) * scale)
    const ratio = at(rows[0]!.costs, key) / at(costs, key)
    return [`${figure(median!)} (${figure(low!)}–${figure(high!)})`, ratio.toFixed(2)]
  }
  const header = ["", `CPU, ${unit}`, "Ratio", `Wall, ${unit}`, "Ratio", "Peak MB"]
  const lines = rows.map(({ name, costs }) => [
    name,
    ...cells(costs, "cpuMs"),
    ...cells(costs, "wallMs"),
    figure(at(costs, "peakMb")),
  ])
  console.log(`\n### ${title}\n`)
  for (const line of [header, header.map(() => "---"), ...lines]) {
    console.log(`| ${line.join(" | ")} |`)
  }
}
