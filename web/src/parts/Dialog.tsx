import { type ReactNode, useLayoutEffect, useId, useRef } from "react";

interface Props {
  title: string;
  /** The button that goes ahead. Without it, the dialogue only informs. */
  confirm?: { name: string; action(): void };
  onClose(): void;
  children: ReactNode;
}

export function Dialog({ title, confirm, onClose, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <form method="dialog" onSubmit={confirm?.action}>
        <h2 id={heading}>{title}</h2>
        {children}
        <div className="buttons">
          <button type="button" className="button" onClick={() => dialog.current?.close()}>
            {confirm ? "Cancel" : "Close"}
          </button>
          {confirm && <button className="button danger">{confirm.name}</button>}
        </div>
      </form>
    </dialog>
  );
}
