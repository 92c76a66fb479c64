import "./comments.css";
import { Bell } from "lucide-react";
import { Popover } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import { Link } from "wouter";
import { api, take, useLive } from "../api";
import { LiveNote } from "../ui/LiveNote";
import { attempt } from "../ui/Notices";
import { Face, PersonName } from "../ui/Person";
import { When } from "../ui/When";

const STEP = 50;

/** Mentions and replies, behind a bell. */
export function Inbox(): ReactNode {
  const count = useRef(STEP);
  const inbox = useLive("inbox", (signal) =>
    take(api.each("/inbox", { limit: Math.min(count.current + 1, 200), signal }), count.current),
  );
  const [open, setOpen] = useState(false);
  const { items = [], more = false } = inbox.value ?? {};
  const unread = items.filter(({ read }) => !read).length;
  const markRead = (id?: string): Promise<void> =>
    attempt("Nothing was marked as read.", () => api.post("/inbox/read", { body: { id } }));
  const showMore = (): void => {
    count.current += STEP;
    void inbox.refresh();
  };
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger
        className="icon-button bell"
        aria-label={unread > 0 ? `Inbox, ${unread} unread` : "Inbox"}
      >
        <Bell />
        {unread > 0 && <span className="count">{unread > 9 ? "9+" : unread}</span>}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Content
          className="popover inbox"
          aria-label="Inbox"
          align="end"
          sideOffset={8}
          collisionPadding={8}
        >
          <header>
            <h2>Inbox</h2>
            <button
              type="button"
              className="button quiet"
              disabled={unread === 0 && !more}
              onClick={() => markRead()}
            >
              Mark all as read
            </button>
          </header>
          <LiveNote of={inbox} />
          {inbox.value && items.length === 0 && (
            <p className="muted">Mentions and replies to you show up here.</p>
          )}
          <ul aria-label="Notifications">
            {items.map(({ id, kind, author, body, file, fileName, thread, createdAt, read }) => (
              <li key={id}>
                <Link
                  href={`/files/${file}?thread=${thread}`}
                  className="summary"
                  onClick={() => {
                    setOpen(false);
                    if (!read) void markRead(id);
                  }}
                >
                  <span className="byline">
                    <Face user={author} />
                    <PersonName user={author} />
                    <small>
                      <When time={createdAt} />
                    </small>
                    {!read && <span className="unread" role="img" aria-label="Unread" />}
                  </span>
                  <span className="excerpt">{body}</span>
                  <small>
                    {kind === "mention" ? "Mentioned you" : "Replied"} in {fileName}
                  </small>
                </Link>
              </li>
            ))}
          </ul>
          {more && (
            <button type="button" className="button quiet" onClick={showMore}>
              Show more
            </button>
          )}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
