package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import caseharden.guard.Notes;
import caseharden.protocol.Server;
import caseharden.runner.Bench;
import caseharden.runner.TestHandle;
import caseharden.runtime.Driver;
import caseharden.runtime.Fuel;
import caseharden.runtime.Reach;
import caseharden.runtime.Switch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.TimeZone;
import java.util.function.Consumer;

/**
 * One request: a sketch is run and surveyed on the original code, and then again under each watched mutant that it
 * infects. The answer says what differed. What is worth asserting is for the oracle to say.
 */
final class Probe {
    private static final long MUTANT_FUEL_FACTOR = 5;
    private static final long MUTANT_FUEL_FLOOR = 2_000;
    /** Far from most developers' settings in letter case, digits, separators and date. */
    private static final Locale OTHER_LOCALE = Locale.forLanguageTag("tr-TR-u-nu-arab");

    private static final String OTHER_ZONE = "Pacific/Chatham";

    private final Bench bench;
    private final TestHandle driver;
    private final Sketch sketch;
    private final Subjects subjects;
    private final Survey survey;
    private final Map<String, Object> request;
    private final int steps;
    private Sketch.Run original;
    private long fuel;

    Probe(
            Bench bench,
            TestHandle driver,
            Sketch sketch,
            Subjects subjects,
            Survey survey,
            Map<String, Object> request) {
        this.bench = bench;
        this.driver = driver;
        this.sketch = sketch;
        this.subjects = subjects;
        this.survey = survey;
        this.request = request;
        this.steps = sketch.size() - (asked("without_last") ? 1 : 0);
        this.fuel = (Long) request.get("fuel");
    }

    private boolean asked(String flag) {
        return Boolean.TRUE.equals(request.get(flag));
    }

    Map<String, Object> run() {
        int refusals = Notes.refusals();
        Reach.start();
        Throwable hostFailure;
        Reach.Snapshot reach;
        try {
            hostFailure = drive(host -> {
                original = sketch.run(host, steps);
                if (original.thrown == null || sketch.endsInException(original)) {
                    subjects.survey(original, steps == sketch.size(), survey);
                }
                close(original);
            });
        } finally {
            reach = Reach.stop();
        }
        if (refusalsSince(refusals) > survey.refusalsOfObservers) {
            return object("ending", "refused");
        }
        long used = Fuel.used();
        if (Fuel.ranOut() || isExhaustion(hostFailure) || original != null && isExhaustion(original.thrown)) {
            return object("ending", "exhausted");
        }
        if (original != null && original.thrown != null && !sketch.endsInException(original)) {
            return object("ending", object("broke_at", original.thrownAt));
        }
        if (hostFailure != null || original == null) {
            return object("ending", object("host_failed", String.valueOf(hostFailure)));
        }
        Map<String, Object> answer = object(
                "ending",
                original.ending(),
                "reached",
                reach.reached,
                "infected",
                reach.infected,
                "closest",
                closest(reach),
                "fuel",
                used);
        fuel = used * MUTANT_FUEL_FACTOR + MUTANT_FUEL_FLOOR;
        if (asked("fingerprint")) {
            answer.put("fingerprint", fingerprint());
        }
        compare(reach.infected, answer);
        return answer;
    }

    /** A file that a run leaves in the project is refused only now that the run is over. */
    private static int refusalsSince(int earlier) {
        Notes.take();
        return Notes.refusals() - earlier;
    }

    /** FNV-1a over all that was observed. */
    private long fingerprint() {
        long hash = 0xcbf29ce484222325L;
        for (Observation observation : survey.observations) {
            Object call = observation.access instanceof Interaction ? observation.access.toJson() : "";
            String text = call + String.valueOf(expected(observation));
            for (int i = 0; i < text.length(); i++) {
                hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
            }
        }
        return hash;
    }

    private void close(Sketch.Run run) {
        int[] resources = Sketch.numbers(request.get("resources"));
        for (int i = resources.length - 1; i >= 0; i--) {
            try {
                ((AutoCloseable) run.values[resources[i]]).close();
            } catch (Exception ignored) {
                // It was never opened, or it fails to close, which the gate will find.
            }
        }
    }

    static boolean isExhaustion(Throwable thrown) {
        Throwable cause = thrown instanceof Sketch.Misstep ? thrown.getCause() : thrown;
        return cause instanceof VirtualMachineError || cause instanceof Fuel.Exhausted;
    }

    private List<Object> closest(Reach.Snapshot reach) {
        int[] focus = Sketch.numbers(request.get("focus"));
        List<Object> closest = new ArrayList<>();
        for (int i = 0; i < reach.closest.length; i += 3) {
            if (reach.closest[i] >= focus[0] && reach.closest[i] < focus[1]) {
                closest.add(Arrays.copyOfRange(reach.closest, i, i + 3));
            }
        }
        return closest;
    }

    private void compare(int[] infected, Map<String, Object> answer) {
        List<Object> differences = new ArrayList<>();
        int replays = 0;
        for (int mutant : Sketch.numbers(request.get("watch"))) {
            if (Arrays.binarySearch(infected, mutant) >= 0) {
                if (replays++ > 0) {
                    // Restarts the clock, so that many slow runs are not taken for one that hangs.
                    Server.progress(mutant);
                }
                Replay replay = replay(mutant);
                if (!replay.exhausted && (replay.crashed || !replay.changed.isEmpty())) {
                    differences.add(object("mutant", mutant, "crashes", replay.crashed, "changed", replay.changed));
                }
            }
        }
        if (differences.isEmpty() && !asked("report")) {
            return;
        }
        boolean[] varies = new boolean[survey.observations.size()];
        if (!asked("once")) {
            markChanges(replay(-1), varies);
        }
        if (asked("elsewhere")) {
            markChanges(replayElsewhere(), varies);
        }
        answer.put("differences", differences);
        answer.put("observations", describe(varies));
    }

    private static void markChanges(Replay replay, boolean[] varies) {
        if (replay.crashed || replay.exhausted) {
            Arrays.fill(varies, true);
        }
        for (List<Object> change : replay.changed) {
            varies[(Integer) change.get(0)] = true;
        }
    }

    private Replay replayElsewhere() {
        Locale locale = Locale.getDefault();
        Locale format = Locale.getDefault(Locale.Category.FORMAT);
        Locale display = Locale.getDefault(Locale.Category.DISPLAY);
        TimeZone zone = TimeZone.getDefault();
        Locale.setDefault(OTHER_LOCALE);
        TimeZone.setDefault(TimeZone.getTimeZone(OTHER_ZONE));
        try {
            return replay(-1);
        } finally {
            Locale.setDefault(locale);
            Locale.setDefault(Locale.Category.FORMAT, format);
            Locale.setDefault(Locale.Category.DISPLAY, display);
            TimeZone.setDefault(zone);
        }
    }

    /** How another run compares with the original. */
    private static final class Replay {
        /** It threw where the original did not, so a test fails whatever it asserts. */
        boolean crashed = true;

        /** It ran out of something or tripped a guard, so nothing that differs is a proof. */
        boolean exhausted;
        /** Pairs of an observation's position and its new value, which is null where it has no plain one. */
        final List<List<Object>> changed = new ArrayList<>();
    }

    private Replay replay(int mutant) {
        Replay replay = new Replay();
        int refusals = Notes.refusals();
        Switch.activate(mutant);
        try {
            Throwable hostFailure = drive(host -> {
                Sketch.Run run = sketch.run(host, steps);
                replay.exhausted = isExhaustion(run.thrown);
                replay.crashed = run.thrown != null && (original.thrown == null || run.thrownAt != original.thrownAt);
                if (!replay.crashed) {
                    follow(run, replay);
                }
                close(run);
            });
            replay.crashed |= hostFailure != null;
            replay.exhausted |= Fuel.ranOut() || isExhaustion(hostFailure) || refusalsSince(refusals) > 0;
        } finally {
            Switch.activate(-1);
        }
        return replay;
    }

    private void follow(Sketch.Run run, Replay replay) {
        Object[] found = new Object[survey.observations.size()];
        for (int i = 0; i < found.length && !Fuel.ranOut(); i++) {
            Observation observation = survey.observations.get(i);
            Object seen;
            try {
                found[i] = observation.parent < 0 ? subjects.object(observation, run) : found[observation.parent];
                if (observation.access != null && found[i] != Observation.BROKEN) {
                    found[i] = observation.access.apply(found[i], run);
                }
                seen = observation.seenAs(found[i], run);
            } catch (ReflectiveOperationException | RuntimeException | Error e) {
                replay.exhausted |= isExhaustion(e) || isExhaustion(e.getCause());
                found[i] = Observation.BROKEN;
                seen = Observation.BROKEN;
            }
            if (!Objects.equals(seen, observation.expected)) {
                replay.changed.add(Arrays.asList(i, seen == Observation.BROKEN ? null : Values.toJson(seen)));
            }
        }
    }

    /** Runs a body as a test of the host, unless that is costly and not asked for. Returns what the host threw. */
    private Throwable drive(Consumer<Object> body) {
        Fuel.fill(fuel);
        if (asked("bare") && !driver.isPlain()) {
            body.accept(null);
            return null;
        }
        Driver.set(body);
        try {
            return bench.run(driver);
        } finally {
            Driver.set(null);
        }
    }

    private List<Object> describe(boolean[] varies) {
        Fuel.fill(fuel);
        Doubts doubts = new Doubts(survey.observations, original);
        List<Object> described = new ArrayList<>();
        for (Observation observation : survey.observations) {
            List<Object> found = doubts.about(observation);
            if (varies[described.size()]) {
                found.add("varies");
            }
            described.add(object(
                    "subject",
                    observation.subject,
                    "parent",
                    observation.parent < 0 ? null : observation.parent,
                    "access",
                    observation.access == null ? null : observation.access.toJson(),
                    "type",
                    observation.type.getTypeName(),
                    "expected",
                    expected(observation),
                    "doubts",
                    found));
        }
        return described;
    }

    private static Object expected(Observation observation) {
        switch (observation.kind) {
            case SAME:
                return object("same", observation.expected);
            case THROWN:
                return object("thrown", observation.type.getName());
            default:
                return Values.toJson(observation.expected);
        }
    }
}
