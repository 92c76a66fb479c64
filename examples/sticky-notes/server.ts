// The application's own login. Artel's key stays here, and browsers get a grant for the one file.
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import express from "express";
import { createServer } from "vite";

const { ARTEL_SERVER: server, ARTEL_KEY, ARTEL_FILE: file, BOARD_PASSWORD, PORT = "5173" } = process.env;
if (!BOARD_PASSWORD) throw new Error("Set BOARD_PASSWORD");
const names = new Map<string, string>();
const app = express().use(express.json());

app.post("/login", ({ body }, response) => {
  if (body?.password !== BOARD_PASSWORD) return response.sendStatus(401);
  const session = crypto.randomUUID();
  names.set(session, String(body.name));
  response.json({ session, server, file });
});

app.post("/grant", async ({ body }, response) => {
  const name = names.get(body?.session);
  if (!name) return response.sendStatus(401);
  const reply = await fetch(`${server}/api/v1/files/${file}/grants`, {
    method: "POST",
    headers: { authorization: `Bearer ${ARTEL_KEY}`, "content-type": "application/json" },
    body: JSON.stringify({ user: { id: name, name }, role: "edit" }),
  });
  response.status(reply.status).json(await reply.json());
});

const listener = app.listen(Number(PORT), "127.0.0.1");
await once(listener, "listening");
const vite = await createServer({
  root: import.meta.dirname,
  server: { middlewareMode: true, ws: { server: listener } },
});
app.use(vite.middlewares);
console.log(`http://127.0.0.1:${(listener.address() as AddressInfo).port}`);
