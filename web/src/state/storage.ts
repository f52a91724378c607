// A browser may refuse local storage. What is remembered then lasts until the page is reloaded.

const fallback = new Map<string, string>();

export function remember(key: string, value: string) {
  try {
    localStorage.setItem(`caseharden.${key}`, value);
  } catch {
    fallback.set(key, value);
  }
}

export function recall(key: string): string | null {
  try {
    return fallback.get(key) ?? localStorage.getItem(`caseharden.${key}`);
  } catch {
    return null;
  }
}
