package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import caseharden.protocol.Server;
import caseharden.runner.Bench;
import caseharden.runner.TestHandle;
import caseharden.runtime.Fuel;
import caseharden.runtime.Initialisers;
import java.lang.reflect.Method;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Answers a runner's requests to probe a sketch. */
public final class SketchHandler implements Server.Handler {
    private final Bench bench;
    private final Map<String, Observers> observersByHost = new HashMap<>();
    private Members members;

    public SketchHandler(Bench bench) {
        this.bench = bench;
    }

    @Override
    public Object handle(Map<String, Object> request) throws Exception {
        if (members == null || members.loader != bench.loader()) {
            members = new Members(bench.loader());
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
            Predicate<Object> isMock = Boolean.TRUE.equals(request.get("mocks")) ? mockDetector() : value -> false;
            Survey survey = new Survey(
                    observersByHost.computeIfAbsent(host, Observers::new),
                    skipped,
                    Boolean.TRUE.equals(request.get("reversed")),
                    isMock);
            Sketch sketch = new Sketch((List<?>) request.get("steps"), members);
            probe = new Probe(
                    bench, driver, sketch, new Subjects((List<?>) request.get("subjects"), members), survey, request);
        } catch (ReflectiveOperationException | LinkageError e) {
            return object("ending", object("host_failed", e.toString()));
        }
        long failedInitialisers = Initialisers.failed();
        Map<String, Object> answer;
        try {
            answer = probe.run();
        } catch (VirtualMachineError | Fuel.Exhausted e) {
            answer = object("ending", "exhausted");
        } catch (RuntimeException | Error e) {
            // The user's code, from a place where no step was running: an exception's getMessage, say.
            answer = object("ending", object("host_failed", e.getClass().getName()));
        } finally {
            Fuel.fill(Long.MAX_VALUE);
        }
        answer.put("spoiled", Initialisers.failed() != failedInitialisers);
        return answer;
    }

    /** A mock's getters say nothing about the code, and calling them would count as interactions. */
    private Predicate<Object> mockDetector() throws ReflectiveOperationException {
        Method details = (Method) members.member("org.mockito.Mockito#mockingDetails(java.lang.Object)");
        Method isMock = (Method) members.member("org.mockito.MockingDetails#isMock()");
        return value -> {
            try {
                return !Observers.isJdk(value.getClass()) && (Boolean) isMock.invoke(details.invoke(null, value));
            } catch (ReflectiveOperationException e) {
                return true;
            }
        };
    }
}
