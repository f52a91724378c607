import { useEffect, useEffectEvent, useState } from "react";
import { type Actions, type Backend, Failure } from "../api/backend";
import { useConnection } from "./project";

export interface Loaded<T> {
  /** While `loading`, the answer to the previous question, so that nothing flickers. */
  data: T | null;
  failure: Failure | null;
  loading: boolean;
}

/** Asks again whenever the question or the stored data changes. Late answers are dropped. */
export function useLoad<Q, T>(
  question: Q,
  ask: (backend: Backend, question: Q) => Promise<T>,
): Loaded<T> {
  const { backend, revision, lose } = useConnection();
  const key = JSON.stringify([question, revision]);
  const [answer, setAnswer] = useState({
    key: "",
    data: null as T | null,
    failure: null as Failure | null,
  });
  const load = useEffectEvent(() => ask(backend, question));
  useEffect(() => {
    let isWanted = true;
    load().then(
      (data) => isWanted && setAnswer({ key, data, failure: null }),
      (thrown) => {
        const failure = Failure.from(thrown);
        if (!isWanted) return;
        if (failure.kind === "refused") setAnswer({ key, data: null, failure });
        else lose(failure);
      },
    );
    return () => {
      isWanted = false;
    };
  }, [key, lose]);
  const loading = answer.key !== key;
  return { data: answer.data, failure: loading ? null : answer.failure, loading };
}

/** Changes stored data, and then has everything loaded again. `act` says whether it succeeded. */
export function useAction() {
  const { backend, refresh } = useConnection();
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState<Failure | null>(null);
  async function act(action: (actions: Actions) => Promise<unknown>): Promise<boolean> {
    if (!backend.actions) return false;
    setBusy(true);
    setFailure(null);
    try {
      await action(backend.actions);
      return true;
    } catch (thrown) {
      setFailure(Failure.from(thrown));
      return false;
    } finally {
      setBusy(false);
      refresh();
    }
  }
  return { act, busy, failure, dismiss: () => setFailure(null) };
}

/** The value, once it has stopped changing. */
export function useSettled<T>(value: T, milliseconds = 120): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
