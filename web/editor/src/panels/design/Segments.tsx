import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../ui/IconButton";

interface SegmentsProps<T extends string> {
  value: string | undefined;
  options: Record<T, readonly [label: string, icon: LucideIcon]>;
  onCommit(value: T): void;
}

export function Segments<T extends string>({ value, options, onCommit }: SegmentsProps<T>): ReactNode {
  return (
    <div className="segments">
      {(Object.keys(options) as T[]).map((option) => (
        <IconButton
          key={option}
          label={options[option][0]}
          icon={options[option][1]}
          aria-pressed={value === option}
          onClick={() => onCommit(option)}
        />
      ))}
    </div>
  );
}
