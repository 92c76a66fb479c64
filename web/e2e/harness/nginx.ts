import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { REPOSITORY } from "./paths";

function findNginx(): string {
  // Debian leaves /usr/sbin out of an ordinary user's PATH.
  const folders = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"];
  const found = process.env.ARTEL_NGINX ?? folders.map((folder) => join(folder, "nginx")).find(existsSync);
  if (!found) throw new Error("nginx is not on PATH. Install it, or set ARTEL_NGINX.");
  return found;
}

/** Real nginx on the loopback address, running `deploy/nginx.conf` with a throwaway certificate. */
export class Nginx {
  readonly url: string;
  readonly #folder: string;
  /** Holds the port until nginx takes it, since the server must know the address first. */
  readonly #placeholder: ReturnType<typeof createServer>;
  #process: ChildProcess | undefined;

  private constructor(folder: string, placeholder: ReturnType<typeof createServer>) {
    this.url = `https://127.0.0.1:${(placeholder.address() as AddressInfo).port}`;
    this.#folder = folder;
    this.#placeholder = placeholder;
  }

  static async reserve(): Promise<Nginx> {
    const placeholder = createServer().unref();
    await once(placeholder.listen(0, "127.0.0.1"), "listening");
    return new Nginx(await mkdtemp(join(tmpdir(), "artel-nginx-")), placeholder);
  }

  async start(upstreamPort: number): Promise<void> {
    const request =
      "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=127.0.0.1";
    await promisify(execFile)("openssl", [...request.split(" "), "-keyout", "key.pem", "-out", "chain.pem"], {
      cwd: this.#folder,
    });
    await writeFile(join(this.#folder, "nginx.conf"), await this.#configuration(upstreamPort));
    await once(this.#placeholder.close(), "close");
    const child = spawn(findNginx(), ["-p", this.#folder, "-c", "nginx.conf", "-e", "stderr"], {
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => {
      log += chunk;
    });
    // It writes this file once it listens.
    while (!existsSync(join(this.#folder, "nginx.pid"))) {
      if (child.exitCode !== null) throw new Error(`nginx stopped:\n${log}`);
      await sleep(20);
    }
  }

  async close(): Promise<void> {
    const child = this.#process;
    if (child?.exitCode === null && child.kill("SIGKILL")) await once(child, "exit");
    await rm(this.#folder, { recursive: true, force: true });
  }

  async #configuration(upstreamPort: number): Promise<string> {
    let site = await readFile(join(REPOSITORY, "deploy/nginx.conf"), "utf8");
    for (const [deployed, here] of [
      ["server 127.0.0.1:7400", `server 127.0.0.1:${upstreamPort}`],
      ["listen 443", `listen ${new URL(this.url).host}`],
      ["/var/cache/nginx/artel", join(this.#folder, "cache")],
      ["/etc/ssl/artel", this.#folder],
    ] as const) {
      if (!site.includes(deployed)) throw new Error(`deploy/nginx.conf no longer says "${deployed}"`);
      site = site.replaceAll(deployed, here);
    }
    const scratch = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
      (kind) => `${kind}_temp_path ${kind};`,
    );
    // One process, which keeps the identity of whoever runs the tests and so can use their folder.
    return `daemon off; master_process off; pid nginx.pid; events {}
      http { access_log off; ${scratch.join(" ")}\n${site}\n}`;
  }
}
