import { ChevronDown } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { calculate } from "./calculate";

interface FieldProps {
  label: string;
  /** Undefined when the selected layers disagree. */
  value: string | undefined;
  prefix?: ReactNode;
  placeholder?: string;
  disabled?: boolean;
  onCommit(value: string): void;
  /** Gives the text that an arrow key, or a drag of the prefix, turns `text` into. */
  step?(text: string, by: number): string;
  /** Takes focus when it appears, and calls this when it loses it. */
  onDone?(): void;
}

/** The pointer's travel for one step. */
const SCRUB_PIXELS = 2;

/**
 * Commits on Enter or on leaving. While it has focus it ignores `value`, so a colleague's change moves
 * neither the text nor the caret; and it writes nothing unless something was typed.
 */
export function Field({
  label,
  value,
  prefix,
  placeholder,
  disabled,
  onCommit,
  step,
  onDone,
}: FieldProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const typed = useRef(false);
  const scrubbed = useRef<{ text: string; x: number }>(undefined);
  const [draft, setDraft] = useState<string>();
  const grabsFocus = onDone !== undefined;
  useEffect(() => {
    if (grabsFocus) input.current?.focus();
  }, [grabsFocus]);

  const pressed = (event: KeyboardEvent<HTMLInputElement>): void => {
    const { key, shiftKey, currentTarget: field } = event;
    if (event.nativeEvent.isComposing) return;
    if (key === "Escape") typed.current = false;
    if (key === "Enter" && field.closest("[role=dialog]")) {
      // The focus stays, or the next key would reach the canvas behind the dialog.
      event.preventDefault();
      if (typed.current) onCommit(field.value);
      typed.current = false;
      setDraft(undefined);
    } else if (key === "Escape" || key === "Enter") {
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

  const grab = (event: PointerEvent): void => {
    if (!step || !value || input.current?.matches(":disabled")) return;
    scrubbed.current = { text: value, x: event.clientX };
    event.currentTarget.setPointerCapture(event.pointerId);
  };
  const scrub = ({ clientX, shiftKey }: PointerEvent): void => {
    if (!step || !scrubbed.current) return;
    const { text, x } = scrubbed.current;
    const stepped = step(text, Math.trunc((clientX - x) / SCRUB_PIXELS) * (shiftKey ? 10 : 1));
    if (stepped !== value) onCommit(stepped);
  };

  return (
    <label className="field" title={prefix ? label : undefined}>
      {prefix && (
        <span
          aria-hidden
          data-drags={step ? "" : undefined}
          onPointerDown={grab}
          onPointerMove={scrub}
          onLostPointerCapture={() => {
            scrubbed.current = undefined;
          }}
          // The label would hand the focus to the field, and undo would then go there.
          onClick={(event) => step && event.preventDefault()}
        >
          {prefix}
        </span>
      )}
      <input
        ref={input}
        aria-label={label}
        spellCheck={false}
        autoComplete="off"
        value={draft ?? value ?? ""}
        placeholder={value === undefined ? "Mixed" : placeholder}
        disabled={disabled}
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

interface NumberFieldProps extends Pick<FieldProps, "label" | "prefix" | "disabled"> {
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
  const bound = (number: number): number => Math.min(max, Math.max(min, number));
  const show = (number: number): string => `${Math.round(number * 100) / 100}${unit}`;
  return (
    <Field
      {...field}
      value={value === undefined ? undefined : show(value)}
      step={(text, by) => show(bound((calculate(text) || 0) + by))}
      onCommit={(text) => Number.isNaN(calculate(text)) || onCommit(bound(calculate(text)))}
    />
  );
}

interface SelectProps {
  label: string;
  value: string | undefined;
  /** Labels by value. */
  options: Record<string, string> | ReadonlyMap<string, string>;
  onCommit(value: string): void;
}

export function Select({ label, value, options, onCommit }: SelectProps): ReactNode {
  const listed: [string, string][] = options instanceof Map ? [...options] : Object.entries(options);
  const known = listed.some(([option]) => option === value);
  return (
    <span className="select">
      <select
        className="field"
        aria-label={label}
        title={label}
        value={known ? value : ""}
        onChange={(event) => onCommit(event.target.value)}
      >
        {!known && (
          <option value="" disabled>
            {value ?? "Mixed"}
          </option>
        )}
        {listed.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
      <ChevronDown className="small" />
    </span>
  );
}

interface CheckProps {
  label: string;
  /** Undefined when the selected layers disagree. */
  value: boolean | undefined;
  onCommit(value: boolean): void;
}

export function Check({ label, value, onCommit }: CheckProps): ReactNode {
  return (
    <label className="check">
      <input
        type="checkbox"
        ref={(input) => {
          if (input) input.indeterminate = value === undefined;
        }}
        checked={value === true}
        onChange={({ target }) => onCommit(target.checked)}
      />
      {label}
    </label>
  );
}
