package caseharden.sketch;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** What is looked at after a sketch has run: the values of some of its steps, and some of the host's fields. */
final class Subjects {
    /** A step's position, or a field. The first subject is the last step. */
    private final List<Object> sources = new ArrayList<>();

    private final List<Shape> shapes = new ArrayList<>();

    /** By position, the types of the steps that a test could pass to {@code verify}. */
    private final Map<Integer, Shape> nameable = new TreeMap<>();

    /** Both lists hold pairs: a step's position or a field's key, and its type. */
    Subjects(List<?> json, List<?> nameableSteps, Members members) throws ReflectiveOperationException {
        for (Object item : nameableSteps) {
            List<?> pair = (List<?>) item;
            nameable.put(((Number) pair.get(0)).intValue(), members.shape((String) pair.get(1)));
        }
        for (Object item : json) {
            Object source = ((List<?>) item).get(0);
            sources.add(
                    source instanceof String ? members.member((String) source) : (Object) ((Number) source).intValue());
            shapes.add(members.shape((String) ((List<?>) item).get(1)));
        }
    }

    void survey(Sketch.Run run, boolean withResult, Survey survey) {
        if (sources.isEmpty()) {
            return;
        }
        survey.begin(run);
        // These come first, since a getter may make calls of its own on a mock.
        Set<Object> mocks = Collections.newSetFromMap(new IdentityHashMap<>());
        for (int subject = 1; subject < sources.size(); subject++) {
            if (mocks.add(value(subject, run))) {
                survey.interactions(subject, value(subject, run), shapes.get(subject), nameable);
            }
        }
        for (Object source : sources.subList(1, sources.size())) {
            if (source instanceof Integer) {
                survey.held.put(run.values[(Integer) source], (Integer) source);
            }
        }
        List<Object> seen = new ArrayList<>();
        for (int subject = 1; subject < sources.size(); subject++) {
            Object value = value(subject, run);
            if (value != Observation.BROKEN && seen.stream().noneMatch(other -> other == value)) {
                seen.add(value);
                if (withResult
                        && value == value(0, run)
                        && !Values.isPlain(value)
                        && sources.get(subject) instanceof Integer) {
                    survey.same(0, value, shapes.get(0), (Integer) sources.get(subject));
                }
                survey.value(subject, value, shapes.get(subject));
            }
        }
        if (run.thrown != null) {
            survey.thrown(0, run.thrown);
        } else if (withResult && shapes.get(0).raw != void.class) {
            survey.value(0, value(0, run), shapes.get(0));
        }
    }

    /** The object at which an observation's chain starts in another run. */
    Object object(Observation observation, Sketch.Run run) {
        if (observation.kind == Observation.Kind.THROWN) {
            return observation.type.isInstance(run.thrown) ? run.thrown : Observation.BROKEN;
        }
        return value(observation.subject, run);
    }

    private Object value(int subject, Sketch.Run run) {
        Object source = sources.get(subject);
        if (source instanceof Integer) {
            return run.values[(Integer) source];
        }
        if (run.host == null) {
            return Observation.BROKEN;
        }
        try {
            Field field = (Field) source;
            return field.get(Sketch.instanceOf(field.getDeclaringClass(), run.host));
        } catch (ReflectiveOperationException e) {
            return Observation.BROKEN;
        }
    }
}
