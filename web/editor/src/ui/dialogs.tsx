// One dialog at a time, held apart from whatever opened it: a live list may drop that row at any moment.
import { Fragment, type ReactNode, useEffect } from "react";
import { useLocation } from "wouter";
import { create } from "zustand";
import { Dialog } from "./Dialog";
import { Form, type FormValues, NameInput } from "./Form";

interface Shown {
  /** Each dialog starts with fresh state, even if it is of the same kind as the last. */
  serial: number;
  dialog?: ReactNode;
  opener?: Element | null;
}

const useShown = create<Shown>(() => ({ serial: 0 }));

export function showDialog(dialog: ReactNode): void {
  useShown.setState(({ serial, opener }) => ({
    serial: serial + 1,
    dialog,
    opener: opener ?? document.activeElement,
  }));
}

export function closeDialog(): void {
  const { opener } = useShown.getState();
  useShown.setState({ dialog: undefined, opener: undefined });
  // The dialog holds on to the focus until it has gone.
  if (opener instanceof HTMLElement) setTimeout(() => opener.focus());
}

export function Dialogs(): ReactNode {
  const { serial, dialog } = useShown();
  return (
    <>
      <CloseOnLeaving key={useLocation()[0]} />
      <Fragment key={serial}>{dialog}</Fragment>
    </>
  );
}

function CloseOnLeaving(): undefined {
  useEffect(() => closeDialog, []);
}

interface Question {
  title: string;
  submit: string;
  danger?: boolean;
  content: ReactNode;
  /** The dialog closes when it succeeds, unless it has shown another. */
  run(value: FormValues): Promise<unknown>;
}

export function ask({ title, submit, danger, content, run }: Question): void {
  const answer = async (value: FormValues): Promise<void> => {
    const { serial } = useShown.getState();
    await run(value);
    if (useShown.getState().serial === serial) closeDialog();
  };
  showDialog(
    <Dialog title={title} onClose={closeDialog}>
      <Form submit={submit} danger={danger} focus onSubmit={answer} onCancel={closeDialog}>
        {content}
      </Form>
    </Dialog>,
  );
}

export function askName(
  title: string,
  submit: string,
  name: string,
  run: (name: string) => Promise<unknown>,
): void {
  ask({ title, submit, content: <NameInput defaultValue={name} />, run: (value) => run(value("name")) });
}

/** Before something that cannot be taken back. */
export function askIfSure(title: string, submit: string, warning: string, run: () => Promise<unknown>): void {
  ask({ title, submit, danger: true, content: <p>{warning}</p>, run });
}
