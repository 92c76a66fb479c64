import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";

interface FieldProps {
  label: string;
  /** Undefined when the selected layers disagree. */
  value: string | undefined;
  prefix?: ReactNode;
  onCommit(value: string): void;
  /** Gives the text that an arrow key turns `text` into. */
  step?(text: string, by: number): string;
  /** Takes focus when it appears, and calls this when it loses it. */
  onDone?(): void;
}

/**
 * Commits on Enter or on leaving. While it has focus it ignores `value`, so a colleague's change moves
 * neither the text nor the caret; and it writes nothing unless something was typed.
 */
export function Field({ label, value, prefix, onCommit, step, onDone }: FieldProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const typed = useRef(false);
  const [draft, setDraft] = useState<string>();
  const grabsFocus = onDone !== undefined;
  useEffect(() => {
    if (grabsFocus) input.current?.focus();
  }, [grabsFocus]);

  const pressed = (event: KeyboardEvent<HTMLInputElement>): void => {
    const { key, shiftKey, currentTarget: field } = event;
    if (event.nativeEvent.isComposing) return;
    if (key === "Escape") typed.current = false;
    if (key === "Escape" || key === "Enter") {
      event.preventDefault();
      field.blur();
    } else if (step && (key === "ArrowUp" || key === "ArrowDown") && field.value) {
      event.preventDefault();
      const stepped = step(field.value, (key === "ArrowUp" ? 1 : -1) * (shiftKey ? 10 : 1));
      typed.current = false;
      setDraft(stepped);
      onCommit(stepped);
    }
  };

  return (
    <label className="field">
      {prefix && <span aria-hidden>{prefix}</span>}
      <input
        ref={input}
        aria-label={label}
        spellCheck={false}
        autoComplete="off"
        value={draft ?? value ?? ""}
        placeholder={value === undefined ? "Mixed" : undefined}
        onKeyDown={pressed}
        onFocus={({ currentTarget: field }) => {
          setDraft(field.value);
          field.select();
        }}
        onChange={(event) => {
          typed.current = true;
          setDraft(event.currentTarget.value);
        }}
        onBlur={(event) => {
          if (typed.current) onCommit(event.currentTarget.value);
          typed.current = false;
          setDraft(undefined);
          onDone?.();
        }}
      />
    </label>
  );
}

interface NumberFieldProps extends Pick<FieldProps, "label" | "prefix"> {
  value: number | undefined;
  unit?: string;
  min?: number;
  max?: number;
  onCommit(value: number): void;
}

export function NumberField({
  value,
  unit = "",
  min = -1e6,
  max = 1e6,
  onCommit,
  ...field
}: NumberFieldProps): ReactNode {
  const read = (text: string): number => Number.parseFloat(text.replace(",", "."));
  const bound = (number: number): number => Math.min(max, Math.max(min, number));
  const show = (number: number): string => `${Math.round(number * 100) / 100}${unit}`;
  return (
    <Field
      {...field}
      value={value === undefined ? undefined : show(value)}
      step={(text, by) => show(bound((read(text) || 0) + by))}
      onCommit={(text) => Number.isNaN(read(text)) || onCommit(bound(read(text)))}
    />
  );
}

interface SelectProps {
  label: string;
  value: string | undefined;
  /** Labels by value. */
  options: Record<string, string>;
  onCommit(value: string): void;
}

export function Select({ label, value, options, onCommit }: SelectProps): ReactNode {
  return (
    <select
      className="field"
      aria-label={label}
      value={value ?? ""}
      onChange={(event) => onCommit(event.target.value)}
    >
      {value === undefined && (
        <option value="" disabled>
          Mixed
        </option>
      )}
      {Object.entries(options).map(([option, text]) => (
        <option key={option} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
}
