import type { ArtelFile } from "@artel/client";
import { useChildren, useFile, useObject, useOthers, useStatus } from "@artel/client/react";
import { type MouseEvent, type PointerEvent, type ReactNode, useState } from "react";
import { createRoot } from "react-dom/client";

type Props = { x: number; y: number; text: string };
type Login = { session: string; server: string; file: string };

async function post<T>(path: string, body: object): Promise<T> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
  return response.ok ? response.json() : Promise.reject(new Error(response.statusText));
}

function Note({ file, id }: { file: ArtelFile<Props>; id: string }): ReactNode {
  const { x = 0, y = 0, text = "" } = useObject(file, id)?.props ?? {};
  const set = (props: Partial<Props>): void => void file.edit((tx) => tx.set(id, props));
  const grab = ({
    target,
    currentTarget: note,
    pointerId,
    clientX,
    clientY,
  }: PointerEvent<HTMLElement>): void => {
    if (target !== note) return;
    note.setPointerCapture(pointerId);
    note.onpointermove = (to) =>
      to.buttons && set({ x: x + to.clientX - clientX, y: y + to.clientY - clientY });
    note.onpointerup = () => Object.assign(note, { onpointermove: null });
  };
  return (
    <article style={{ left: x, top: y }} onPointerDown={grab}>
      <textarea aria-label="Note" value={text} onChange={({ target }) => set({ text: target.value })} />
    </article>
  );
}

function Board({ file }: { file: ArtelFile<Props> }): ReactNode {
  const page = file.pages[0].id;
  const names = useOthers(file).map(({ user }) => user.name);
  const { unsaved } = useStatus(file);
  const add = ({ target, currentTarget, clientX: x, clientY: y }: MouseEvent): void => {
    if (target === currentTarget) file.edit((tx) => tx.create({ parent: page, props: { x, y } }));
  };
  return (
    <main onDoubleClick={add}>
      {unsaved > 0 ? "Saving…" : "Saved."} Here: {["you", ...names].join(", ")}
      {useChildren(file, page).map((id) => (
        <Note key={id} file={file} id={id} />
      ))}
    </main>
  );
}

function SignedIn({ session, ...where }: Login): ReactNode {
  const { file, error } = useFile<Props>({ ...where, auth: () => post("/grant", { session }) });
  return file ? <Board file={file} /> : String(error ?? "Opening…");
}

function App(): ReactNode {
  const [login, setLogin] = useState<Login>();
  if (login) return <SignedIn {...login} />;
  return (
    <form action={(form) => post<Login>("/login", Object.fromEntries(form)).then(setLogin, alert)}>
      <input name="name" placeholder="Name" required />
      <input name="password" placeholder="Password" type="password" />
      <button type="submit">Sign in</button>
    </form>
  );
}

createRoot(document.body.appendChild(document.createElement("div"))).render(<App />);
