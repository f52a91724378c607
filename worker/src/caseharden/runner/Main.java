package caseharden.runner;

import caseharden.api.Operations;
import caseharden.guard.Notes;
import caseharden.protocol.Json;
import caseharden.protocol.Server;
import caseharden.runtime.Chance;
import caseharden.runtime.Offspring;
import caseharden.runtime.Probes;
import caseharden.runtime.Switch;
import caseharden.sketch.SketchHandler;
import caseharden.sketch.TraceHandler;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A runner: the disposable JVM in which the project's code runs. */
public final class Main {
    private Main() {}

    /** The one argument is the path of a JSON file that describes the module. */
    public static void main(String[] arguments) throws IOException {
        byte[] text = Files.readAllBytes(Paths.get(arguments[0]));
        Fields setup = new Fields(Json.parse(new String(text, StandardCharsets.UTF_8)));
        for (Map.Entry<String, String> property : setup.textMap("properties").entrySet()) {
            System.setProperty(property.getKey(), property.getValue());
        }
        Switch.prepare((int) setup.number("mutants"));

        Realms realms = new Realms(setup);
        Bench bench = new Bench(realms);
        Attempts attempts = new Attempts(realms);
        Map<String, Server.Handler> ops = new HashMap<>();
        ops.put("greet", request -> greet(new Fields(request)));
        ops.put("load", request -> bench.load(new Fields(request)));
        ops.put("run", request -> bench.runThroughFramework(new Fields(request)));
        ops.put("sift", request -> Sieve.run(realms, new Fields(request)));
        ops.put("methods", request -> Survey.methods(realms, new Fields(request)));
        ops.put("survey", request -> Survey.run(realms, new Fields(request)));
        ops.put("attempt", request -> attempts.run(new Fields(request)));
        ops.put("probes", request -> probes());
        ops.put("draws", request -> Chance.take());
        ops.put("rest", request -> realms.rest());
        ops.put("sketch", new SketchHandler(bench));
        ops.put("trace", new TraceHandler(bench));
        ops.put("expect", request -> expect(new Fields(request)));
        ops.put("service", new Operations(bench));
        Offsprings.listen((int) setup.number("mutants"), realms::changedClasses);
        ops.replaceAll((op, handler) -> request -> withOwnNotes(handler, request));
        Server.serve(ops);
    }

    /** The guard's file has every note on a request by the time that it is answered. */
    private static Object withOwnNotes(Server.Handler handler, Map<String, Object> request) throws Exception {
        Notes.take();
        Object answer = handler.handle(request);
        Notes.take();
        return answer;
    }

    private static Object probes() {
        List<Object> probes = new ArrayList<>(Probes.take());
        Offsprings.ask(Offspring.Question.PROBES, null).forEach(it -> probes.addAll((List<?>) it));
        return probes;
    }

    private static Object expect(Fields request) {
        Notes.expect(request.texts("notes"));
        return null;
    }

    /**
     * Shows that the JVM is up. Every new JVM hands a thread the same sequence of identity hashes,
     * so a test that depends on them is only found out if some are drawn beforehand.
     */
    private static Object greet(Fields request) {
        SuiteTags.read(request);
        int mixed = 0;
        for (long i = request.number("hashes"); i > 0; i--) {
            mixed ^= System.identityHashCode(new Object());
        }
        return Collections.singletonMap("mixed", mixed);
    }
}
