package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import caseharden.guard.Notes;
import caseharden.protocol.Server;
import caseharden.runner.Bench;
import caseharden.runner.TestHandle;
import caseharden.runtime.Driver;
import caseharden.runtime.Fuel;
import caseharden.runtime.Initialisers;
import caseharden.runtime.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Runs a batch of sketches, looks at nothing, and says of each how near its last step came to every target. */
public final class TraceHandler implements Server.Handler {
    private final Bench bench;
    private Members members;
    /** The targets that the search has said it needs no distances for, since this variant was loaded. */
    private boolean[] closed;

    public TraceHandler(Bench bench) {
        this.bench = bench;
    }

    @Override
    public Object handle(Map<String, Object> request) {
        if (members == null || members.loader != bench.loader()) {
            members = new Members(bench.loader());
            closed = new boolean[0];
        }
        for (int target : Sketch.numbers(request.get("closed"))) {
            closed = target < closed.length ? closed : Arrays.copyOf(closed, 2 * target + 1);
            closed[target] = true;
        }
        long failedInitialisers = Initialisers.failed();
        List<Object> traces = new ArrayList<>();
        for (Object sketch : (List<?>) request.get("sketches")) {
            Server.progress(traces.size());
            Sketch.Run[] run = new Sketch.Run[1];
            Object ending = run((Map<?, ?>) sketch, (Long) request.get("fuel"), run);
            boolean gaveNull = run[0] != null && run[0].values[run[0].values.length - 1] == null;
            Trace.Snapshot seen = Trace.stop(closed);
            traces.add(Arrays.asList(ending, gaveNull, seen.hit, seen.near, seen.texts));
        }
        return object("traces", traces, "spoiled", Initialisers.failed() != failedInitialisers);
    }

    /** Returns how the sketch ended, and leaves what it left behind in {@code run}. */
    private Object run(Map<?, ?> request, long fuel, Sketch.Run[] run) {
        try {
            Sketch sketch = new Sketch((List<?>) request.get("steps"), members);
            String host = (String) request.get("class");
            TestHandle driver = host == null ? null : bench.test(host, (String) request.get("driver"));
            int refusals = Notes.refusals();
            Notes.beStrict(true);
            Fuel.fill(fuel);
            Throwable hostFailure = null;
            if (driver == null) {
                run[0] = sketch.run(null, sketch.size(), Trace::start);
            } else {
                Driver.set(instance -> run[0] = sketch.run(instance, sketch.size(), Trace::start));
                hostFailure = bench.run(driver);
            }
            Notes.take();
            return Notes.refusals() > refusals ? "refused" : ending(sketch, run[0], hostFailure);
        } catch (VirtualMachineError | Fuel.Exhausted e) {
            return "exhausted";
        } catch (ReflectiveOperationException | RuntimeException | Error e) {
            return object("host_failed", e.getClass().getName());
        } finally {
            Driver.set(null);
            Notes.beStrict(false);
            Fuel.fill(Long.MAX_VALUE);
        }
    }

    private static Object ending(Sketch sketch, Sketch.Run run, Throwable hostFailure) {
        if (Fuel.ranOut() || Probe.isExhaustion(hostFailure) || run != null && Probe.isExhaustion(run.thrown)) {
            return "exhausted";
        }
        if (run != null && run.thrown != null && !sketch.endsInException(run)) {
            return object("broke_at", run.thrownAt);
        }
        return hostFailure != null || run == null ? object("host_failed", String.valueOf(hostFailure)) : run.ending();
    }
}
