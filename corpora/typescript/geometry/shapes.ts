export enum Kind {
  Circle,
  Rectangle,
}

export type Shape =
  | { kind: Kind.Circle; radius: number }
  | { kind: Kind.Rectangle; width: number; height: number };
