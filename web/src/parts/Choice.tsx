interface Props<T> {
  label: string;
  value: T;
  options: (readonly [value: T, name: string])[];
  onChange(value: NoInfer<T>): void;
}

/** A row of buttons, of which one is pressed. */
export function Choice<T extends string>({ label, value, options, onChange }: Props<T>) {
  return (
    <div className="choice" role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => onChange(option)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
