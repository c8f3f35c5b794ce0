import { useAfterEvent } from "./hooks";

export const link = (...parts: string[]) => `#/${parts.map(encodeURIComponent).join("/")}`;

export function useRoute(): string[] {
  const hash = useAfterEvent(window, "hashchange", () => location.hash);
  try {
    return hash.slice(2).split("/").map(decodeURIComponent);
  } catch {
    return [];
  }
}
