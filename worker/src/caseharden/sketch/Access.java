package caseharden.sketch;

import static caseharden.protocol.JsonObjects.object;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** One link of an observation's chain, such as {@code .getName()} or {@code [0]}. */
abstract class Access {
    /** @param run the run that the target is from */
    abstract Object apply(Object target, Sketch.Run run) throws ReflectiveOperationException;

    abstract Object toJson();

    static List<Object> checkedExceptions(Method method) {
        List<Object> checked = new ArrayList<>();
        for (Class<?> type : method.getExceptionTypes()) {
            if (!RuntimeException.class.isAssignableFrom(type) && !Error.class.isAssignableFrom(type)) {
                checked.add(type.getName());
            }
        }
        return checked;
    }

    static Access getter(Method method) {
        return new Access() {
            @Override
            Object apply(Object target, Sketch.Run run) throws ReflectiveOperationException {
                return method.invoke(target);
            }

            @Override
            Object toJson() {
                List<Object> checked = checkedExceptions(method);
                return object(
                        "call", object("name", method.getName(), "observer", Observers.key(method), "throws", checked));
            }
        };
    }

    /** A call that the JDK's own types answer without side effects, with at most one plain argument. */
    static Access call(String name, Function<Object, Object> body, Object... argument) {
        return new Access() {
            @Override
            Object apply(Object target, Sketch.Run run) {
                return body.apply(target);
            }

            @Override
            Object toJson() {
                return object(
                        "call",
                        object("name", name, "argument", argument.length == 0 ? null : Values.toJson(argument[0])));
            }
        };
    }

    static Access field(Field field) {
        return new Access() {
            @Override
            Object apply(Object target, Sketch.Run run) throws ReflectiveOperationException {
                return field.get(target);
            }

            @Override
            Object toJson() {
                return object("field", field.getName());
            }
        };
    }

    static Access length() {
        return new Access() {
            @Override
            Object apply(Object target, Sketch.Run run) {
                return Array.getLength(target);
            }

            @Override
            Object toJson() {
                return "length";
            }
        };
    }

    static Access index(int index) {
        return new Access() {
            @Override
            Object apply(Object target, Sketch.Run run) {
                return Array.get(target, index);
            }

            @Override
            Object toJson() {
                return object("index", index);
            }
        };
    }
}
