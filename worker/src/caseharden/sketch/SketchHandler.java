package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import caseharden.guard.Notes;
import caseharden.protocol.Server;
import caseharden.runner.Bench;
import caseharden.runner.TestHandle;
import caseharden.runtime.Fuel;
import caseharden.runtime.Initialisers;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Answers a runner's requests to probe a sketch. */
public final class SketchHandler implements Server.Handler {
    private final Bench bench;
    private final Map<String, Observers> observersByHost = new HashMap<>();
    private Members members;
    private Mocks mocks;

    public SketchHandler(Bench bench) {
        this.bench = bench;
    }

    @Override
    public Object handle(Map<String, Object> request) throws Exception {
        if (members == null || members.loader != bench.loader()) {
            members = new Members(bench.loader());
            mocks = null;
            observersByHost.clear();
        }
        String host = (String) request.get("class");
        Set<String> skipped = new HashSet<>();
        for (Object key : (List<?>) request.get("skipped")) {
            skipped.add((String) key);
        }
        Probe probe;
        try {
            Fuel.fill(Long.MAX_VALUE);
            TestHandle driver = bench.test(host, (String) request.get("driver"));
            boolean usesMocks = Boolean.TRUE.equals(request.get("mocks"));
            if (usesMocks && mocks == null) {
                mocks = new Mocks(members);
            }
            Survey survey = new Survey(
                    observersByHost.computeIfAbsent(host, Observers::new),
                    skipped,
                    Boolean.TRUE.equals(request.get("reversed")),
                    usesMocks ? mocks : null);
            Sketch sketch = new Sketch((List<?>) request.get("steps"), members);
            Subjects subjects =
                    new Subjects((List<?>) request.get("subjects"), (List<?>) request.get("nameable"), members);
            probe = new Probe(bench, driver, sketch, subjects, survey, request);
        } catch (ReflectiveOperationException | LinkageError e) {
            return object("ending", object("host_failed", e.toString()));
        }
        long failedInitialisers = Initialisers.failed();
        Map<String, Object> answer;
        try {
            Notes.beStrict(true);
            answer = probe.run();
        } catch (VirtualMachineError | Fuel.Exhausted e) {
            answer = object("ending", "exhausted");
        } catch (RuntimeException | Error e) {
            // The user's code, from a place where no step was running: an exception's getMessage, say.
            answer = object("ending", object("host_failed", e.getClass().getName()));
        } finally {
            Notes.beStrict(false);
            Fuel.fill(Long.MAX_VALUE);
        }
        answer.put("spoiled", Initialisers.failed() != failedInitialisers);
        return answer;
    }
}
