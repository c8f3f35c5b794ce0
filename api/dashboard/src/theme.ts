import { useAfterEvent } from "./hooks";

const THEME_KEY = "weir.theme";
const system = matchMedia("(prefers-color-scheme: dark)");
const current = () => localStorage.getItem(THEME_KEY) ?? (system.matches ? "dark" : "light");

export function applyTheme(): void {
  document.documentElement.dataset.theme = current();
  dispatchEvent(new Event("theme"));
}
system.addEventListener("change", applyTheme);

export function switchTheme(): void {
  localStorage.setItem(THEME_KEY, current() === "dark" ? "light" : "dark");
  applyTheme();
}

export const useTheme = () => useAfterEvent(window, "theme", current);

export const colour = (name: string) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
