package caseharden.sketch;

import caseharden.sketch.Interaction.Argument;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Lists what a test could verify of one mock: the calls that it received, and those that it did not. */
final class Interactions {
    private static final int MOST_CALLS = 12;
    private static final int MOST_UNCALLED_METHODS = 24;
    /** That a mock was not asked a question says nothing about what the code did. */
    private static final Pattern QUESTION = Pattern.compile("(get|is|has|find|exists|count|contains|size)([A-Z].*)?");

    private static final Pattern UNVERIFIABLE = Pattern.compile("toString|hashCode|equals");

    private final Mocks mocks;
    private final Sketch.Run run;
    /** The static types of the steps whose values a test can name, by position. */
    private final Map<Integer, Shape> nameable;

    Interactions(Mocks mocks, Sketch.Run run, Map<Integer, Shape> nameable) {
        this.mocks = mocks;
        this.run = run;
        this.nameable = nameable;
    }

    List<Interaction> with(Object mock, Class<?> type) throws ReflectiveOperationException {
        List<Mocks.Call> calls = mocks.callsOn(mock);
        List<Method> methods = Arrays.stream(type.getMethods())
                .filter(method -> !Modifier.isStatic(method.getModifiers()) && !method.isSynthetic())
                .filter(method -> method.getDeclaringClass() != Object.class)
                .sorted(Comparator.comparing((Method method) -> method.getReturnType() != void.class)
                        .thenComparing(Method::toString))
                .collect(Collectors.toList());
        Map<Object, Interaction> found = new LinkedHashMap<>();
        if (calls.isEmpty() && mocks.hasVerifyNoInteractions) {
            add(null, Collections.emptyList(), found);
        }
        for (Mocks.Call call : calls.subList(0, Math.min(calls.size(), MOST_CALLS))) {
            if (call.method.getDeclaringClass().isAssignableFrom(type)) {
                addCall(call, isOverloaded(call.method, methods), found);
            }
        }
        methods.stream()
                .filter(method -> !method.isVarArgs()
                        && !QUESTION.matcher(method.getName()).matches())
                .filter(method ->
                        calls.stream().noneMatch(call -> call.method.getName().equals(method.getName())))
                .limit(MOST_UNCALLED_METHODS)
                .forEach(method -> add(method, wildcards(method, null, isOverloaded(method, methods)), found));
        return new ArrayList<>(found.values());
    }

    private void add(Method method, List<Argument> arguments, Map<Object, Interaction> found) {
        if (method == null || !UNVERIFIABLE.matcher(method.getName()).matches()) {
            Interaction interaction = new Interaction(mocks, method, arguments);
            found.putIfAbsent(interaction.toJson(), interaction);
        }
    }

    /** As exactly as a test can say it, and with wildcards alone, in case a value turns out to be unsteady. */
    private void addCall(Mocks.Call call, boolean isOverloaded, Map<Object, Interaction> found) {
        Class<?>[] types = call.method.getParameterTypes();
        boolean isSpread = call.method.isVarArgs();
        List<Argument> wildcards = isSpread ? null : wildcards(call.method, call.arguments, isOverloaded);
        List<Argument> arguments = new ArrayList<>();
        for (int i = 0; i < call.arguments.length; i++) {
            Class<?> type = isSpread && i >= types.length - 1 ? types[types.length - 1].getComponentType() : types[i];
            // A bare null could mean another overload, or the whole of the trailing arguments.
            Argument exact =
                    call.arguments[i] == null && (isOverloaded || isSpread) ? null : exact(call.arguments[i], type);
            if (exact == null && (isSpread || call.arguments[i] == null)) {
                return;
            }
            arguments.add(exact == null ? wildcards.get(i) : exact);
        }
        add(call.method, arguments, found);
        if (!isSpread) {
            add(call.method, wildcards, found);
        }
    }

    /** Null for a value that a test can neither spell out nor name. */
    private Argument exact(Object value, Class<?> type) {
        if (Values.isPlain(value)) {
            return Argument.equalTo(value, type);
        }
        for (Map.Entry<Integer, Shape> step : nameable.entrySet()) {
            if (run.values[step.getKey()] == value && step.getValue().is(type)) {
                return Argument.heldBy(step.getKey(), type);
            }
        }
        boolean isSequence = type.isArray() || value instanceof List && type.isAssignableFrom(List.class);
        List<Object> elements = isSequence && Observers.isJdk(value.getClass()) ? Values.elements(value) : null;
        return elements == null ? null : Argument.equalTo(elements, type.isArray() ? type : List.class);
    }

    /** @param actual null for a call that was never made */
    private static List<Argument> wildcards(Method method, Object[] actual, boolean isOverloaded) {
        List<Argument> wildcards = new ArrayList<>();
        for (Class<?> type : method.getParameterTypes()) {
            boolean tellsMore = actual != null
                    && actual[wildcards.size()] != null
                    && type != Object.class
                    && method.getGenericParameterTypes()[wildcards.size()] == type;
            wildcards.add(Argument.any(type.isPrimitive() || isOverloaded || tellsMore ? type : null));
        }
        return wildcards;
    }

    private static boolean isOverloaded(Method method, List<Method> all) {
        return all.stream()
                .anyMatch(other -> other.getName().equals(method.getName())
                        && other.getParameterCount() == method.getParameterCount()
                        && !Arrays.equals(other.getParameterTypes(), method.getParameterTypes()));
    }
}
