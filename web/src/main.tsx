import { createRoot } from "react-dom/client";
import { server } from "./api/http";
import { savedReport } from "./api/snapshot";
import { takeToken } from "./api/token";
import type { Snapshot } from "./api/types";
import { App } from "./shell/App";
import { followTheme } from "./state/theme";
import "./styles/index.css";

const snapshot = document.getElementById("snapshot")?.textContent;
const root = document.getElementById("root");

followTheme();
if (!snapshot) {
  takeToken();
  // A restarted server's address may differ only in its token, and so not load the page anew.
  addEventListener("hashchange", () => takeToken() && location.reload());
}
if (root) {
  const backend = snapshot ? savedReport(JSON.parse(snapshot) as Snapshot) : server;
  createRoot(root).render(<App backend={backend} />);
}
