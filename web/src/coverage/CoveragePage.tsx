import { Icon } from "../parts/Icon";
import { Awaited, Empty } from "../parts/Notices";
import { link } from "../state/place";
import { useCanRun, useConnection } from "../state/project";
import { useLoad } from "../state/requests";
import { Contributions } from "./Contributions";
import { CounterTables } from "./CounterTables";
import { Origins } from "./Origins";
import { Upload } from "./Upload";

export function CoveragePage() {
  const canWrite = useConnection().backend.actions !== null;
  const canRun = useCanRun();
  const loaded = useLoad(null, (backend) => backend.coverage());
  if (!loaded.data) return <Awaited loaded={loaded} />;
  const { origins, tables } = loaded.data;
  return (
    <div className="split sidebar">
      <div className="column">
        {canWrite && <Upload />}
        <Origins origins={origins} />
      </div>
      {tables.length > 0 ? (
        <div className="column">
          <Contributions coverage={loaded.data} />
          <CounterTables tables={tables} />
        </div>
      ) : (
        <div className="card">
          <Empty icon="upload" title="No coverage yet">
            <p>
              Coverage is kept by origin, such as hand-written, unit or system tests, to show what
              each kind of testing contributes.
            </p>
            {canRun && (
              <a className="button primary" href={link({ page: "run", command: "coverage" })}>
                <Icon name="play" /> Measure the suite
              </a>
            )}
          </Empty>
        </div>
      )}
    </div>
  );
}
