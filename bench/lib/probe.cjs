// Preloaded into each measured process: it reports its own CPU time and peak memory on fd 3.
const { readFileSync, writeSync } = require("node:fs")

const report = () => {
  const { user, system } = process.cpuUsage()
  // Not `resourceUsage().maxRSS`, which on Linux starts from the parent's.
  const [, peakKb] = /VmHWM:\s*(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))
  writeSync(3, `${JSON.stringify({ cpuMs: (user + system) / 1000, peakMb: peakKb / 1024 })}\n`)
}
process.on("SIGUSR2", report).on("exit", report)
