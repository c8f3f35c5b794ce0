const compactNumbers = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });

export const count = (number: number) => number.toLocaleString("en");

export const compact = (number: number) => (number < 10_000 ? count(number) : compactNumbers.format(number));

export const several = (number: number, noun: string) =>
  `${compact(number)} ${noun}${number === 1 ? "" : "s"}`;

export function bytes(number: number): string {
  const power = Math.min(Math.floor(Math.log2(Math.max(number, 1)) / 10), 4);
  const scaled = number / 1024 ** power;
  return `${scaled.toFixed(power && scaled < 10 ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function duration(ms: number): string {
  const seconds = Math.round(ms / 1000);
  if (ms < 1000) return `${Math.max(Math.round(ms), 0)} ms`;
  if (seconds < 60) return `${(ms / 1000).toFixed(ms < 10_000 ? 1 : 0)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
  return `${Math.floor(seconds / 3600)} h ${Math.floor(seconds / 60) % 60} min`;
}

export function ago(time: number): string {
  const seconds = (Date.now() - time) / 1000;
  if (seconds < 5) return "just now";
  if (seconds < 60) return `${Math.floor(seconds)} s ago`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  return seconds < 172_800
    ? `${Math.floor(seconds / 3600)} h ago`
    : `${Math.floor(seconds / 86_400)} days ago`;
}

export const clock = (time: number) => new Date(time).toLocaleTimeString([], { hour12: false });

export const moment = (time: number) =>
  `${new Date(time).toLocaleDateString([], { month: "short", day: "numeric" })}, ${clock(time)}`;

/** Never rounds a few failures away. */
export function share(part: number, whole: number): string {
  const percent = (100 * part) / whole;
  return part === 0 ? "0%" : percent < 0.01 ? "<0.01%" : `${Number(percent.toFixed(2))}%`;
}

/** ROW_BY_ROW or row_by_row as "row by row". */
export const words = (name: string) => name.toLowerCase().replaceAll("_", " ");

export const shortName = (table: string) => table.slice(table.lastIndexOf(".") + 1);
