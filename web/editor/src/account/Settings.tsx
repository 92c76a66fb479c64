import { KeyRound, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { api, useLive } from "../api";
import { Page } from "../home/Page";
import { Dialog } from "../ui/Dialog";
import { askIfSure, askName, closeDialog, showDialog } from "../ui/dialogs";
import { CopyField, Form, type FormValues, Input, NameInput, NewPasswordInput } from "../ui/Form";
import { LiveNote } from "../ui/LiveNote";
import { notify } from "../ui/Notices";
import { When } from "../ui/When";
import { hasAccount, refreshSession, type User } from "./session";

export function Settings({ user }: { user: User }): ReactNode {
  const rename = async (value: FormValues): Promise<void> => {
    await api.patch("/users/{id}", { id: user.id, body: { name: value("name") } });
    await refreshSession();
    notify("Your name was changed.");
  };
  const changePassword = async (value: FormValues): Promise<void> => {
    await api.put("/me/password", { body: { current: value("current"), password: value("password") } });
    notify("Your password was changed, and your other browsers were signed out.");
  };
  return (
    <Page title="Account settings" narrow>
      <section className="card">
        <h2>Profile</h2>
        {user.email && <p>You sign in as {user.email}. An administrator can change that address.</p>}
        <Form submit="Change name" inline onSubmit={rename}>
          <NameInput key={user.name} defaultValue={user.name} autoComplete="name" />
        </Form>
      </section>
      {user.kind === "account" && !user.pending && (
        <section className="card">
          <h2>Password</h2>
          <Form submit="Change password" reset onSubmit={changePassword}>
            <Input label="Current password" name="current" type="password" autoComplete="current-password" />
            <NewPasswordInput label="New password" />
          </Form>
        </section>
      )}
      {hasAccount(user) && <Keys id={user.id} />}
    </Page>
  );
}

function Keys({ id }: { id: string }): ReactNode {
  const keys = useLive("me", (signal) => api.all("/users/{id}/keys", { id, signal }));
  const create = (): void =>
    askName("New API key", "Create", "", async (name) => {
      const { key } = await api.post("/users/{id}/keys", { id, body: { name } });
      showDialog(
        <Dialog title="Your new API key" onClose={closeDialog}>
          <div className="form">
            <p>Copy it now: it is shown only this once.</p>
            <CopyField label="API key" value={key} />
          </div>
        </Dialog>,
      );
    });
  const remove = (key: string, name: string): void =>
    askIfSure("Delete this key?", "Delete", `Whatever uses “${name}” loses its access at once.`, () =>
      api.delete("/users/{id}/keys/{key}", { id, key }),
    );
  return (
    <section className="card">
      <h2>API keys</h2>
      <p>A key lets a script or an application do all that you can.</p>
      <LiveNote of={keys} />
      <ul className="rows" aria-label="API keys">
        {keys.value?.map(({ id: key, name, createdAt }) => (
          <li key={key}>
            <KeyRound />
            <div className="row-text">
              <strong>{name}</strong>
              <small>
                Created <When time={createdAt} />
              </small>
            </div>
            <button
              type="button"
              className="button"
              aria-label={`Delete ${name}`}
              onClick={() => remove(key, name)}
            >
              Delete
            </button>
          </li>
        ))}
      </ul>
      <div className="form-buttons">
        <button type="button" className="button" onClick={create}>
          <Plus /> New key
        </button>
      </div>
    </section>
  );
}
