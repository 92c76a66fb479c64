// The process of a peer's server. It loads no other peer's code.
const [name, folder = "", port] = process.argv.slice(2);

if (name === "tldraw") (await import("./servers/tldraw")).serve(folder, Number(port));
else {
  const { serve } = await import("./servers/hocuspocus");
  await serve(folder, Number(port), name === "hocuspocus" ? undefined : 50);
}

export {};
