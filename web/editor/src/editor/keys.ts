const MAC = /Mac|iPhone|iPad/.test(navigator.platform);
const SYMBOLS: Record<string, string> = {
  BracketLeft: "[",
  BracketRight: "]",
  Equal: "=",
  Minus: "-",
  Slash: "/",
  NumpadAdd: "=",
  NumpadSubtract: "-",
};
const MAC_NAMES: Record<string, string> = { Mod: "⌘", Shift: "⇧", Alt: "⌥" };

/** Names a key press as the tables of shortcuts do: `Mod+Shift+G`, where Mod is Ctrl or ⌘. */
export function shortcutOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyboardEvent): string {
  // Latin letters follow the layout. The rest go by position, since Shift and Alt change what they type.
  const positional = SYMBOLS[code] ?? /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  const name = /^[a-z]$/i.test(key) ? key.toUpperCase() : (positional ?? key);
  return [(ctrlKey || metaKey) && "Mod", altKey && "Alt", shiftKey && "Shift", name]
    .filter(Boolean)
    .join("+");
}

export function showShortcut(shortcut: string): string {
  const keys = shortcut.split("+");
  return MAC ? keys.map((key) => MAC_NAMES[key] ?? key).join("") : shortcut.replace("Mod", "Ctrl");
}

/** A button keeps the focus after a click, but then Space must pan and not press it again. */
let focusedByKeyboard = false;
window.addEventListener("focusin", ({ target }) => {
  focusedByKeyboard = target instanceof Element && target.matches(":focus-visible");
});

export function isFocusByKeyboard(): boolean {
  return focusedByKeyboard;
}

/** Whether a key press belongs to a field, menu or dialog and not to the canvas. */
export function isForControl({ target, key, ctrlKey, metaKey }: KeyboardEvent): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest("input:not([type=checkbox]), textarea, [role=menu], [role=dialog]")) return true;
  if (target.matches("select")) return !ctrlKey && !metaKey;
  return (key === "Enter" || key === " ") && focusedByKeyboard && target.matches("button, a, input");
}
