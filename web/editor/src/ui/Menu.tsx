import { Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useRef } from "react";

export interface MenuItem {
  label: string;
  run(): unknown;
}

interface MenuProps {
  label: string;
  /** Those that are `false` are left out, and a menu with none is not shown. */
  items: readonly (MenuItem | false)[];
  icon?: LucideIcon;
  /** The button's content, in place of the icon. */
  children?: ReactNode;
}

export function Menu({ label, items, icon: Icon = Ellipsis, children }: MenuProps): ReactNode {
  const chosen = useRef<MenuItem>(undefined);
  const shown = items.filter((item) => item !== false);
  if (shown.length === 0) return null;
  // An item runs once the focus is back on the button, so that a dialog can take it and return it there.
  const closed = (): void =>
    queueMicrotask(() => {
      const item = chosen.current;
      chosen.current = undefined;
      item?.run();
    });
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className={children ? "button quiet" : "icon-button"} aria-label={label}>
        {children ?? <Icon />}
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="menu"
          align="end"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={closed}
        >
          {shown.map((item) => (
            <DropdownMenu.Item
              key={item.label}
              onSelect={() => {
                chosen.current = item;
              }}
            >
              {item.label}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
