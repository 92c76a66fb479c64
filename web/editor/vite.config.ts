import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";
import { VitePWA } from "vite-plugin-pwa";

export default defineConfig({
  plugins: [
    react(),
    VitePWA({
      injectRegister: false,
      manifest: {
        id: "/",
        name: "Artel",
        short_name: "Artel",
        description: "Design together, on your own server",
        theme_color: "#ffffff",
        icons: [192, 512].map((size) => ({
          src: `/icon-${size}.png`,
          sizes: `${size}x${size}`,
          type: "image/png",
        })),
      },
      workbox: {
        globPatterns: ["**/*.{html,js,css,woff2,svg}"],
        navigateFallbackDenylist: [/^\/(api\/|sign-in\?code=|healthz|readyz|metrics)/],
        // The app loads all its scripts at the start, so a tab that runs the old version needs nothing from the old cache.
        skipWaiting: true,
        clientsClaim: true,
        inlineWorkboxRuntime: true,
      },
    }),
  ],
  build: {
    // The content security policy allows no fonts as data URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1200,
  },
  server: { proxy: { "^/(api/|sign-in\\?code=)": { target: "http://127.0.0.1:7400", ws: true } } },
});
