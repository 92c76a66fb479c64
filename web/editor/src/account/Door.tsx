import "./account.css";
import { type ReactNode, useEffect, useState } from "react";
import { useLocationProperty } from "wouter/use-browser-location";

/** The frame of the screens by which people come in. */
export function Door({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="door">
      <title>{`${title} – Artel`}</title>
      <div>
        <img src="/icon.svg" alt="" width={40} height={40} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

export interface CodeCheck<T> {
  code: string;
  /** Absent until the server has answered. */
  outcome?: { value: T; error?: undefined } | { value?: undefined; error: unknown };
}

/** Asks the server about the code in the address's fragment. `check` must keep its identity. */
export function useCode<T>(check: (code: string) => Promise<T>): CodeCheck<T> {
  const code = useLocationProperty(() => location.hash.slice(1));
  const [last, setLast] = useState<CodeCheck<T>>();
  useEffect(() => {
    let wanted = true;
    check(code).then(
      (value) => wanted && setLast({ code, outcome: { value } }),
      (error: unknown) => wanted && setLast({ code, outcome: { error } }),
    );
    return () => {
      wanted = false;
    };
  }, [check, code]);
  return last?.code === code ? last : { code };
}
