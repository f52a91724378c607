import { labelParts } from "./words";

/** A method's or a class's label, with its own name standing out. */
export function Name({ label }: { label: string }) {
  const [owner, name, parameters] = labelParts(label);
  return (
    <span className="name" title={label}>
      <span>{owner}</span>
      <b>{name}</b>
      <span>{parameters}</span>
    </span>
  );
}
