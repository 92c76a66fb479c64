import "@fontsource-variable/inter/wght.css";
import "./ui/ui.css";
import { Tooltip } from "radix-ui";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { watchSession } from "./account/session";
import { installApp } from "./install";
import { Routes } from "./routes";
import { CrashGuard } from "./ui/CrashGuard";
import { Notices } from "./ui/Notices";

watchSession();

createRoot(document.getElementById("app") ?? document.body).render(
  <StrictMode>
    <Tooltip.Provider delayDuration={500}>
      <CrashGuard>
        <Routes />
      </CrashGuard>
      <Notices />
    </Tooltip.Provider>
  </StrictMode>,
);

void installApp();
