import { Fragment } from "react";
import { Dialog } from "../parts/Dialog";
import { useCanRun } from "../state/project";

const READING = [
  ["j", "Next gap or proposal"],
  ["k", "Previous gap or proposal"],
  ["/", "Search or filter"],
  ["Esc", "Close the source beside the graph"],
  ["?", "Show these keys"],
];

const WRITING = [
  ["a", "Apply the proposal"],
  ["r", "Reject it, with a reason"],
  ["u", "Restore a rejected one"],
];

export function Help({ onClose }: { onClose(): void }) {
  const keys = useCanRun() ? [...READING, ...WRITING] : READING;
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <dl className="keys">
        {keys.map(([key, meaning]) => (
          <Fragment key={key}>
            <dt>
              <kbd>{key}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </Fragment>
        ))}
      </dl>
    </Dialog>
  );
}
