import { type ReactNode, useRef } from "react";

interface FileButtonProps {
  accept: string;
  multiple?: boolean;
  disabled?: boolean;
  onChoose(files: File[]): unknown;
  children: ReactNode;
}

export function FileButton({ accept, multiple, disabled, onChoose, children }: FileButtonProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" className="button" disabled={disabled} onClick={() => picker.current?.click()}>
        {children}
      </button>
      <input
        ref={picker}
        type="file"
        accept={accept}
        multiple={multiple}
        hidden
        onChange={({ target }) => {
          const files = [...(target.files ?? [])];
          target.value = "";
          if (files.length > 0) onChoose(files);
        }}
      />
    </>
  );
}
