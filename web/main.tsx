import "@xyflow/react/dist/style.css";
import "./styles/base.css";
import "./styles/pages.css";
import "./styles/graph.css";
import "./styles/narrow.css";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Shell } from "./shell.tsx";
import { applyTheme } from "./theme.ts";

// The server may be on this machine, so being offline stops nothing.
const client = new QueryClient({
  defaultOptions: {
    queries: { retry: false, staleTime: 5000, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

applyTheme();
createRoot(document.getElementById("app") ?? document.body).render(
  <QueryClientProvider client={client}>
    <Shell />
  </QueryClientProvider>,
);
