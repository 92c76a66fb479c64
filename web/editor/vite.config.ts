import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";

/** The SDK's chunk is fetched beside the entry, which would ask for it a round trip later. */
const preloadSdk: Plugin = {
  name: "preload-sdk",
  transformIndexHtml: (_, { bundle = {} }) =>
    Object.keys(bundle)
      .filter((name) => /\/opening-.*\.js$/.test(name))
      .map((name) => ({ tag: "link", attrs: { rel: "modulepreload", href: `/${name}` }, injectTo: "head" })),
};

export default defineConfig({
  plugins: [
    react(),
    preloadSdk,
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
        importScripts: ["sw-routes.js"],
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
