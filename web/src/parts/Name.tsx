import { labelParts } from "./words";

/** A method's or a class's label, with its own name standing out. */
export function Name({ label }: { label: string }) {
  const [owner, name, parameters] = labelParts(label);
  return (
    <span className="name" title={label}>
      {owner}
      <b>{name}</b>
      {parameters}
    </span>
  );
}
