import { Icon } from "../parts/Icon";
import { link } from "../state/place";
import { useCanRun } from "../state/project";

export function FindTests({ className }: { className: string }) {
  if (!useCanRun()) return null;
  return (
    <a
      className="button primary"
      href={link({ page: "run", command: "improve", target: className })}
    >
      <Icon name="play" /> Find tests for this class
    </a>
  );
}
