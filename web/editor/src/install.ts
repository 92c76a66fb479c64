import { afterFirstView } from "./headStart";
import { notify } from "./ui/Notices";

const UPDATE_CHECK_MS = 60 * 60 * 1000;

/** Keeps the app in the browser for use offline. A new version never reloads a tab by itself. */
export async function installApp(): Promise<void> {
  if (import.meta.env.DEV) return;
  await afterFirstView();
  try {
    const workers = navigator.serviceWorker;
    let installed = workers.controller !== null;
    workers.addEventListener("controllerchange", () => {
      if (installed)
        notify("A new version of Artel is ready.", { label: "Reload", run: () => location.reload() });
      installed = true;
    });
    // It is tried again, since the network may go before the app is cached.
    const install = (): void =>
      void workers
        .register("/sw.js")
        .then((registration) => (registration.active ? registration.update() : undefined))
        .catch(() => undefined);
    install();
    addEventListener("online", install);
    setInterval(install, UPDATE_CHECK_MS);
  } catch {
    // Plain HTTP and denied storage allow no service worker. The app then needs the network to start.
  }
}
