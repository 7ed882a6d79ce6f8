import { Kind, Shape } from "./shapes";

export function getArea(shape: Shape) {
  return shape.kind === Kind.Circle ? Math.PI * shape.radius ** 2 : shape.width * shape.height;
}

// The declaration file must spell out this inferred union.
export function classifySize(shape: Shape) {
  const area = getArea(shape);
  return area < 1 ? "small" : area < 100 ? "medium" : "large";
}
