type Listener<Event> = (event: Event) => void;

/** Every listener gets every event in order, even if a listener causes the next one or throws. */
export class Emitter<Events> {
  private readonly listeners: { [Name in keyof Events]?: Set<Listener<Events[Name]>> } = {};
  private readonly queue: (() => void)[] = [];

  on<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>): () => void {
    const listeners = this.listeners[name] ?? new Set();
    // A wrapper, so that one function can be added twice and removed once.
    const entry: Listener<Events[Name]> = (event) => listener(event);
    this.listeners[name] = listeners.add(entry);
    return () => void listeners.delete(entry);
  }

  emit<Name extends keyof Events>(name: Name, event: Events[Name]): void {
    const listeners = this.listeners[name];
    if (!listeners?.size) return;
    const present = [...listeners];
    const deliver = (): void => {
      for (const listener of present) if (listeners.has(listener)) call(listener, event);
    };
    if (this.queue.push(deliver) > 1) return;
    for (const next of this.queue) next();
    this.queue.length = 0;
  }
}

/** A listener's error is reported as uncaught, as the platform's own events do. */
export function call<Event>(listener: Listener<Event>, event: Event): void {
  try {
    listener(event);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
