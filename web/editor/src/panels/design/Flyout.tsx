import { X } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";

const FLYOUT_GAP = 8;

interface FlyoutProps {
  title: string;
  /** A button. */
  trigger: ReactNode;
  children: ReactNode | ((close: () => void) => ReactNode);
}

/** A popover that opens beside the panel, so that it covers none of the fields. */
export function Flyout({ title, trigger, children }: FlyoutProps): ReactNode {
  const button = useRef<HTMLButtonElement>(null);
  const [offset, setOffset] = useState<number>();
  const toggle = (open: boolean): void => {
    const left = (element: Element | null | undefined): number => element?.getBoundingClientRect().left ?? 0;
    const panel = button.current?.closest(".design, [role=dialog]");
    setOffset(open ? left(button.current) - left(panel) + FLYOUT_GAP : undefined);
  };
  return (
    <Popover.Root open={offset !== undefined} onOpenChange={toggle}>
      <Popover.Trigger ref={button} asChild>
        {trigger}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover flyout"
          aria-label={title}
          side="left"
          align="start"
          alignOffset={-8}
          sideOffset={offset}
          collisionPadding={8}
          onOpenAutoFocus={(event) => {
            // On a button, the focus would bring up its tooltip, which would take the first Escape.
            event.preventDefault();
            const content = event.target as HTMLElement;
            (content.querySelector<HTMLElement>("[type=search]") ?? content).focus();
          }}
        >
          <header className="section-header">
            <h2>{title}</h2>
            <Popover.Close className="icon-button" aria-label="Close">
              <X />
            </Popover.Close>
          </header>
          {typeof children === "function" ? children(() => toggle(false)) : children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
