import "./comments.css";
import { Popover } from "radix-ui";
import type { ReactNode, SyntheticEvent } from "react";
import { apply, contains, type Point } from "../document/geometry";
import { toScreen } from "../editor/camera";
import { useEditor, useEditorState, useRevision } from "../editor/context";
import { Face } from "../ui/Person";
import { placeOf } from "./anchors";
import { type Anchor, commentsOf, useComments } from "./state";
import { NewThread, ThreadView } from "./ThreadView";

/** In screen pixels. A pin further outside the view is not drawn. */
const PIN_SIZE = 32;

/** The page's threads, over the canvas. */
export function Pins(): ReactNode {
  return useComments(({ threads, open }) => !!threads.value?.length || open !== undefined) && <PlacedPins />;
}

function PlacedPins(): ReactNode {
  const editor = useEditor();
  const page = useEditorState((state) => state.page);
  const camera = useEditorState((state) => state.camera);
  const viewport = useEditorState((state) => state.viewport);
  const threads = useComments((state) => state.threads.value);
  const open = useComments((state) => state.open);
  const showResolved = useComments((state) => state.showResolved);
  const showPins = useComments((state) => state.showPins);
  useRevision();

  const onScreen = (anchor: Anchor): Point | undefined => {
    const place = placeOf(editor, anchor);
    return place.page === page ? apply(toScreen(camera), place.point) : undefined;
  };
  const draft = typeof open === "object" && onScreen(open);
  return (
    <div className="overlay">
      {threads?.map((thread) => {
        const { id, anchor, resolved, comments } = thread;
        const [first] = comments;
        const at = (open === id || (showPins && (showResolved || !resolved))) && onScreen(anchor);
        if (!first || !at || (open !== id && !contains({ x: 0, y: 0, ...viewport }, at, PIN_SIZE)))
          return null;
        const label = `Comment by ${first.author.name}: ${first.body.slice(0, 80)}`;
        return (
          <Pin key={id} of={id} at={at} label={label} user={first.author} resolved={resolved}>
            <ThreadView thread={thread} />
          </Pin>
        );
      })}
      {draft && (
        <Pin key={JSON.stringify(open)} of={open} at={draft} label="New comment" user={editor.file.user}>
          <NewThread anchor={open} />
        </Pin>
      )}
    </div>
  );
}

interface PinProps {
  of: string | Anchor;
  at: Point;
  label: string;
  user: { id: string; name: string };
  resolved?: boolean;
  children: ReactNode;
}

/** React hands a portal's events up to the canvas, whose menu must not open over a thread. */
const keepFromCanvas = (event: SyntheticEvent): void => event.stopPropagation();

function Pin({ of, at, label, user, resolved, children }: PinProps): ReactNode {
  const store = commentsOf(useEditor());
  const isOpen = useComments(({ open }) => open === of);
  const toggle = (wanted: boolean): void => {
    if (wanted || store.getState().open === of) store.setState({ open: wanted ? of : undefined });
  };
  return (
    <Popover.Root open={isOpen} onOpenChange={toggle}>
      <Popover.Trigger
        className="pin control"
        aria-label={label}
        data-resolved={resolved || undefined}
        style={{ translate: `${at.x}px ${at.y}px` }}
      >
        <Face user={user} />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover thread"
          aria-label={typeof of === "string" ? "Thread" : "New thread"}
          side="right"
          align="start"
          sideOffset={8}
          collisionPadding={12}
          updatePositionStrategy="always"
          onContextMenu={keepFromCanvas}
          onEscapeKeyDown={(event) => {
            if (event.target instanceof HTMLElement && event.target.dataset.takesEscape)
              event.preventDefault();
          }}
          // The focus also leaves when another popover closes, or a dialog asks before deleting.
          onFocusOutside={(event) => event.preventDefault()}
          onPointerDownOutside={(event) => {
            if (event.target instanceof Element && event.target.closest(".dialog, .scrim"))
              event.preventDefault();
          }}
          onCloseAutoFocus={(event) => {
            if (store.getState().open !== undefined) event.preventDefault();
          }}
        >
          {children}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
