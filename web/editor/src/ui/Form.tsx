import "./forms.css";
import { Check, Copy } from "lucide-react";
import {
  type ComponentProps,
  type ReactNode,
  type SubmitEvent,
  useEffect,
  useId,
  useRef,
  useState,
} from "react";
import { describeError } from "../editor/words";
import { notify } from "./Notices";

/** Reads a field of the form by its name. */
export type FormValues = (name: string) => string;

interface FormProps {
  /** The button's label. */
  submit: string;
  /** What it throws is shown in the form. */
  onSubmit(value: FormValues): Promise<unknown>;
  onCancel?(): void;
  danger?: boolean;
  /** Puts the fields and the button on one line. */
  inline?: boolean;
  /** Empties the fields after a success. */
  reset?: boolean;
  /** Starts with the caret in the first empty field, or else the first. */
  focus?: boolean;
  /** At the start of the line of buttons. */
  aside?: ReactNode;
  children?: ReactNode;
}

export function Form({
  submit,
  onSubmit,
  onCancel,
  danger,
  inline,
  reset,
  focus,
  aside,
  children,
}: FormProps): ReactNode {
  const form = useRef<HTMLFormElement>(null);
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  useEffect(() => {
    if (!focus) return;
    const inputs = [...(form.current?.querySelectorAll<HTMLInputElement>("input:read-write") ?? [])];
    const input = inputs.find(({ value }) => value === "") ?? inputs[0];
    input?.focus();
    input?.select();
  }, [focus]);

  const send = async (event: SubmitEvent<HTMLFormElement>): Promise<void> => {
    event.preventDefault();
    if (busy) return;
    const data = new FormData(event.currentTarget);
    setBusy(true);
    setError(undefined);
    try {
      await onSubmit((name) => String(data.get(name) ?? ""));
      if (reset) form.current?.reset();
    } catch (cause) {
      setError(describeError(cause));
    }
    setBusy(false);
  };
  return (
    <form ref={form} className="form" data-inline={inline || undefined} aria-busy={busy} onSubmit={send}>
      {children}
      {error && (
        <p className="form-error" role="alert">
          {error}
        </p>
      )}
      <div className="form-buttons">
        {aside}
        {onCancel && (
          <button type="button" className="button" onClick={onCancel}>
            Cancel
          </button>
        )}
        <button type="submit" className="button primary" data-danger={danger || undefined}>
          {submit}
        </button>
      </div>
    </form>
  );
}

interface InputProps extends ComponentProps<"input"> {
  label: string;
  hint?: string;
}

export function Input({ label, hint, ...input }: InputProps): ReactNode {
  const id = useId();
  return (
    <div className="labelled">
      <label htmlFor={id}>{label}</label>
      <input id={id} className="input" required aria-describedby={hint && `${id}-hint`} {...input} />
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function NameInput(props: Partial<InputProps>): ReactNode {
  return <Input label="Name" name="name" maxLength={200} autoComplete="off" {...props} />;
}

/** Not `type="email"`, which refuses or rewrites addresses that are not ASCII. */
export function EmailInput(props: Partial<InputProps>): ReactNode {
  return (
    <Input label="Email" name="email" inputMode="email" autoCapitalize="none" spellCheck={false} {...props} />
  );
}

export function NewPasswordInput({ label = "Password" }: { label?: string }): ReactNode {
  const hint = "At least 8 characters";
  return (
    <Input
      label={label}
      hint={hint}
      name="password"
      type="password"
      minLength={8}
      autoComplete="new-password"
    />
  );
}

/** A link or a key, with a button that copies it. */
export function CopyField({ label, value }: { label: string; value: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
    } catch {
      // Plain HTTP has only the older way, which copies the selection.
      input.current?.select();
      if (document.execCommand("copy")) setCopied(true);
      else notify("This browser does not allow copying from a button. Copy the selected text instead.");
    }
  };
  return (
    <div className="copy-field">
      <input
        ref={input}
        className="input"
        aria-label={label}
        value={value}
        readOnly
        onFocus={({ target }) => target.select()}
      />
      <button
        type="button"
        className="button"
        aria-live="polite"
        onClick={copy}
        onBlur={() => setCopied(false)}
      >
        {copied ? <Check /> : <Copy />} {copied ? "Copied" : "Copy"}
      </button>
    </div>
  );
}
