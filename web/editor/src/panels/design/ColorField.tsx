import type { Gesture } from "@artel/client";
import { Popover } from "radix-ui";
import { type ReactNode, useEffect, useRef } from "react";
import { HexColorPicker } from "react-colorful";
import { useEditor } from "../../editor/context";
import { Field } from "../../ui/Field";

interface ColorFieldProps {
  label: string;
  color: string;
  onChange(color: string): void;
}

/** Edits red, green and blue, and leaves a colour's alpha as it is. */
export function ColorField({ label, color, onChange }: ColorFieldProps): ReactNode {
  const opaque = color.slice(0, 7);
  const change = (picked: string): void => onChange(picked + color.slice(7));
  return (
    <div className="color-field">
      <Popover.Root>
        <Popover.Trigger
          className="swatch"
          aria-label={`Pick ${label.toLowerCase()}`}
          style={{ background: opaque }}
        />
        <Popover.Portal>
          <Popover.Content
            className="popover"
            aria-label={label}
            side="left"
            sideOffset={28}
            collisionPadding={8}
          >
            <Picker color={opaque} onChange={change} />
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
      <Field
        label={label}
        value={opaque.slice(1).toUpperCase()}
        onCommit={(text) => {
          const digits = /^#?([0-9a-f]{3}|[0-9a-f]{6})$/.exec(text.trim().toLowerCase())?.[1];
          if (digits) change(`#${digits.length === 3 ? digits.replace(/./g, "$&$&") : digits}`);
        }}
      />
    </div>
  );
}

/** Each drag across the picker is one undo step. */
function Picker({ color, onChange }: Omit<ColorFieldProps, "label">): ReactNode {
  const { file } = useEditor();
  const gesture = useRef<Gesture>(undefined);
  useEffect(() => {
    const end = (): void => {
      gesture.current?.end();
      gesture.current = undefined;
    };
    window.addEventListener("pointerup", end);
    return () => {
      window.removeEventListener("pointerup", end);
      end();
    };
  }, []);
  const begin = (): void => {
    gesture.current ??= file.gesture();
  };
  return <HexColorPicker color={color} onChange={onChange} onPointerDownCapture={begin} />;
}
