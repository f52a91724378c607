package caseharden.compiler;

import static caseharden.protocol.JsonObjects.object;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.lang.model.element.Element;
import javax.lang.model.type.TypeMirror;

/** The steps of one test as they are collected, and which of them each local variable holds. */
final class Steps {
    /** A longer test is cut off here. */
    private static final int MOST = 2000;

    final List<Map<String, Object>> all = new ArrayList<>();
    final Map<Element, Integer> locals = new HashMap<>();
    /** Whether the steps being added come from inside an assertion. */
    boolean checked;
    /** Whether the test is prepared for the steps being added to throw. */
    boolean guarded;

    private final Symbols symbols;

    Steps(Symbols symbols) {
        this.symbols = symbols;
    }

    int add(String kind, TypeMirror type, List<Integer> inputs, Object... details) {
        if (all.size() >= MOST) {
            throw new Unmodelled();
        }
        Map<String, Object> op = object(details);
        op.put("kind", kind);
        List<Object> numbers = new ArrayList<>();
        for (int input : inputs) {
            numbers.add((long) input);
        }
        all.add(object(
                "op", op, "type", symbols.text(type), "inputs", numbers, "checked", checked, "guarded", guarded));
        return all.size() - 1;
    }

    String typeOf(int step) {
        return (String) all.get(step).get("type");
    }

    /** Runs a piece of translation, and takes back what it added if part of it cannot be modelled. */
    boolean attempt(Runnable translation) {
        int size = all.size();
        boolean wasChecked = checked;
        boolean wasGuarded = guarded;
        try {
            translation.run();
            return true;
        } catch (RuntimeException | StackOverflowError e) {
            // Besides Unmodelled, javac's model throws for trees that it made up or rewrote.
            all.subList(size, all.size()).clear();
            locals.values().removeIf(step -> step >= size);
            return false;
        } finally {
            checked = wasChecked;
            guarded = wasGuarded;
        }
    }
}
