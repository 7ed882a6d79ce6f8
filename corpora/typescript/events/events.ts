type Listener<T> = (payload: T) => void;

export class Emitter<Events> {
  private listeners: { [Name in keyof Events]?: Listener<Events[Name]>[] } = {};

  addListener<Name extends keyof Events>(name: Name, listener: Listener<Events[Name]>) {
    this.listeners[name] = [...(this.listeners[name] ?? []), listener];
    return this;
  }

  emitEvent<Name extends keyof Events>(name: Name, payload: Events[Name]) {
    this.listeners[name]?.forEach((listener) => listener(payload));
  }
}
