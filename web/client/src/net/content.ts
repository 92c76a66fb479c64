import { ROOT } from "../document/id.js";
import { bytesOf, rowsOf } from "../document/manifest.js";
import { call } from "../emitter.js";
import { ArtelError } from "../error.js";
import type { Manifest } from "../gen/artel/storage.js";
import type { Client } from "../sync/client.js";
import { PageContent } from "../sync/replica.js";
import { type Deferred, deferred, sleep } from "../time.js";
import type { ObjectId } from "../types.js";
import { delayAfter } from "./backoff.js";
import { Components } from "./components.js";
import type { Loader } from "./loader.js";

export interface PageRequest {
  /** `undefined` to wait only for the library. */
  readonly page: ObjectId | undefined;
  readonly onProgress?: ((fraction: number) => void) | undefined;
  /** A large page's first chunks will do. */
  readonly partly?: boolean;
  /** It does not wait for the library. */
  readonly alone?: boolean;
}

export interface ContentOwner {
  /** The state machine has had an input. */
  updated(): void;
  isReachable(): boolean;
}

/** Loads the pages and the library that the state machine wants, with or without a connection. */
export class Content {
  /** Why a page, or the library under `undefined`, has not loaded. They are tried again until they do. */
  readonly errors = new Map<ObjectId | undefined, unknown>();
  private readonly requests = new Map<PageRequest, Deferred<void>>();
  /** The pages of which some chunks have arrived. Those of a large one are shown. */
  private readonly begun = new Map<ObjectId, { fraction: number; isShown: boolean }>();
  private readonly components: Components;
  private failures = 0;

  constructor(
    private readonly client: Client,
    private readonly loader: Loader,
    private readonly signal: AbortSignal,
    private readonly owner: ContentOwner,
  ) {
    this.components = new Components(client, loader, signal, {
      updated: () => owner.updated(),
      succeeded: () => this.succeeded(undefined),
      failed: (error) => this.failed(undefined, error),
    });
  }

  /** Resolves when the page is loaded, with the components that it shows if they can be had. */
  request(request: PageRequest): Promise<void> {
    const waiter = deferred<void>();
    this.requests.set(request, waiter);
    if (request.page) this.client.wantPage(request.page);
    const begun = this.begun.get(request.page ?? "");
    if (begun && request.onProgress) call(request.onProgress, begun.fraction);
    this.owner.updated();
    return waiter.promise;
  }

  async load(page: ObjectId, manifest: Manifest): Promise<void> {
    const content = new PageContent(page);
    const seq = manifest.mark?.seq ?? 0;
    try {
      const isWithoutComponents = await this.fill(page, manifest, content).finally(() =>
        this.begun.delete(page),
      );
      this.succeeded(page);
      this.client.pageLoaded(page, seq, content);
      if (isWithoutComponents && [...this.requests.keys()].some((each) => each.page === page && each.alone))
        void this.components.holdBack();
    } catch (error) {
      this.client.view?.readOnly.remove(content.document);
      await this.failed(page, error);
      this.client.pageLoaded(page, seq, undefined);
    }
    if (!this.signal.aborted) this.owner.updated();
  }

  /** To be called after every input of the state machine. */
  update(): void {
    const { shown } = this.client;
    const { components } = this;
    components.update();
    for (const page of this.errors.keys()) {
      if (page && this.client.isOnline && !shown?.confirmed.document.isAbsent(page)) this.errors.delete(page);
    }
    for (const [request, waiter] of this.requests) {
      const { page } = request;
      const document = shown?.view.document;
      const isLoaded = document && !(page && document.isAbsent(page));
      const hasLibrary = request.alone || components.isSettled || this.errors.has(undefined);
      if (this.signal.aborted) waiter.reject(this.signal.reason);
      else if (document && page && document.get(page)?.parent !== ROOT) {
        waiter.reject(new ArtelError("missing", `There is no page ${page}`));
      } else if (this.errors.has(page) && !(page && isLoaded) && !this.owner.isReachable()) {
        waiter.reject(this.errors.get(page));
      } else if (isLoaded && (page ? hasLibrary : !components.isBuilding)) waiter.resolve();
      else if (request.partly && page && this.begun.get(page)?.isShown) waiter.resolve();
      else continue;
      this.requests.delete(request);
    }
  }

  /** Whether the page has been fetched without its components. */
  private async fill(page: ObjectId, manifest: Manifest, content: PageContent): Promise<boolean> {
    const { shown } = this.client;
    const isShown = shown?.confirmed.checkpoint === manifest;
    const isLarge = isShown && bytesOf(rowsOf(manifest, page)) > this.client.config.previewBytes;
    if (isLarge) shown.view.readOnly.add(content.document, "over");
    const isEager = !isShown || this.components.prefetchFor(page, isLarge);
    const list = await this.loader.chunkList(manifest, page);
    const total = bytesOf(list);
    let [count, bytes] = [0, 0];
    for await (const chunk of this.loader.inOrder(list)) {
      this.signal.throwIfAborted();
      content.add(chunk);
      bytes += list[count++]?.bytes ?? 0;
      // The components are then fetched beside the rest of the page.
      if (isShown && isEager) shown.library.want(chunk.references);
      const fraction = bytes / total;
      this.begun.set(page, { fraction, isShown: isLarge });
      this.owner.updated();
      for (const { page: wanted, onProgress } of this.requests.keys()) {
        if (wanted === page && onProgress) call(onProgress, fraction);
      }
    }
    return !isEager;
  }

  private succeeded(page: ObjectId | undefined): void {
    this.errors.delete(page);
    if (this.errors.size === 0) this.failures = 0;
  }

  /** Tells those who wait, and resolves when it is worth trying again. */
  private async failed(page: ObjectId | undefined, error: unknown): Promise<void> {
    this.errors.set(page, error);
    for (const [request, waiter] of this.requests) {
      if (request.page === page && this.requests.delete(request)) waiter.reject(error);
    }
    this.owner.updated();
    do await sleep(delayAfter(++this.failures), this.signal).catch(() => undefined);
    while (!this.signal.aborted && !this.owner.isReachable());
  }
}
