import { createContext, useContext } from "react";
import type { Backend, Failure } from "../api/backend";
import type { Overview } from "../api/types";

export interface Connection {
  backend: Backend;
  /** Goes up whenever the stored data has changed, which loads everything again. */
  revision: number;
  refresh(): void;
  /** Gives up the whole page, for a failure that every other request would meet too. */
  lose(failure: Failure): void;
}

export const ConnectionContext = createContext<Connection | null>(null);
export const OverviewContext = createContext<Overview | null>(null);

function provided<T>(value: T | null): T {
  if (value === null) throw new Error("a part of the page is outside App");
  return value;
}

export const useConnection = () => provided(useContext(ConnectionContext));
export const useOverview = () => provided(useContext(OverviewContext));

/** Whether runs can be started, which takes a server and a project. */
export function useCanRun(): boolean {
  const { backend } = useConnection();
  return useOverview().is_project && backend.actions !== null;
}
