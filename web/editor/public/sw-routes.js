// Where the browser can, it sends the API's requests past the service worker, which would only hand them on.
addEventListener("install", (event) => {
  event.addRoutes?.({ condition: { urlPattern: "/api/*" }, source: "network" });
});
