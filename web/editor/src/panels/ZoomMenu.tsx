import { ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { VIEW } from "../editor/commands";
import { useEditorState } from "../editor/context";
import { CommandItems, MENU } from "./CommandItems";

export function ZoomMenu(): ReactNode {
  const percent = useEditorState((state) => Math.round(state.camera.zoom * 100));
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger className="button quiet zoom" aria-label={`Zoom: ${percent}%`}>
        {percent}%
        <ChevronDown className="small" />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content {...MENU} align="end" sideOffset={6}>
          <CommandItems menu={DropdownMenu} groups={[VIEW]} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
