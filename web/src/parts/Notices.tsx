import type { ReactNode } from "react";
import type { Failure } from "../api/backend";
import type { Loaded } from "../state/requests";
import { Icon, type IconName } from "./Icon";

/** A message, in which backticks mark commands and names. */
export function Prose({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));
}

export function Refused({ failure }: { failure: Failure | null }) {
  if (!failure) return null;
  return (
    <div className="notice bad" role="alert">
      <Icon name="warning" />
      <div>
        <strong className="sentence">
          <Prose text={failure.message} />
        </strong>
        <p className="sentence">
          <Prose text={failure.nextStep} />
        </p>
      </div>
    </div>
  );
}

export function Warning({ children }: { children: ReactNode }) {
  return (
    <div className="notice" role="status">
      <Icon name="warning" />
      <div>{children}</div>
    </div>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <Icon name={props.icon} />
      <h2>{props.title}</h2>
      {props.children}
    </div>
  );
}

/** Stands in for data that has not come. */
export function Awaited({ loaded }: { loaded: Loaded<unknown> }) {
  if (loaded.failure) return <Refused failure={loaded.failure} />;
  return (
    <div className="empty late" role="status">
      <span className="spinner" /> Loading
    </div>
  );
}
